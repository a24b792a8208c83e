"""Compares two embedded sets: findings, verdict and gate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stylediff.base.defaults import DEFAULT_TOP
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.spec import EncoderSpec
from stylediff.features import health
from stylediff.features.directions import UNNAMED
from stylediff.features.file_properties import ENCODING_PROPERTIES, PIXEL_PROPERTIES
from stylediff.features.space import Space
from stylediff.grouping.groups import GroupBy
from stylediff.tasks.compare.attributes import measure_all
from stylediff.tasks.compare.differences import Difference, with_companions
from stylediff.tasks.compare.gate import distance_gate, distances_behind, overlap_gate
from stylediff.tasks.compare.health import health_findings
from stylediff.tasks.compare.naming import describe
from stylediff.tasks.compare.paper import largest_distances
from stylediff.tasks.compare.results import Diff, Finding, ImageSet
from stylediff.tasks.compare.search import search_sets


@dataclass(frozen=True)
class CompareOptions:
    top: int = DEFAULT_TOP
    normalize: bool = True
    rank: str = "distinct"
    group_by: GroupBy = None
    only_asked: bool = False
    ignore: Sequence[str] = ()
    fail_above: float | None = None
    fail_on_overlap: bool = False
    level_share: float = 1.0

    def check(self, phrases: Sequence[str], spec: EncoderSpec) -> None:
        limit = self.fail_above
        refuse_first(
            (self.top < 1, f"{option('top')} must be 1 or more, not {self.top}."),
            (self.rank not in {"distinct", "paper"}, f"Unknown rank '{self.rank}'. Choose 'distinct' or 'paper'."),
            (limit is not None and not 0 < limit < np.inf, f"{option('fail_above')} needs a distance above 0."),
            (self.only_asked and not phrases, f"{option('only_asked')} needs at least one {option('ask', 'PHRASE')}."),
            (
                bool(phrases) and spec.family not in {None, "siglip"},
                f"{option('ask')} works only in the words space, not in {spec.name}.",
            ),
        )


def compare_sets(a: Embedding, b: Embedding, space: Space, options: CompareOptions) -> Diff:
    ignored = _known_names(options.ignore, space)
    search = search_sets(a, b, space, options.group_by, options.only_asked, ignored, options.level_share)
    context, normalize = search.context, options.normalize

    def findings_of(differences: Sequence[Difference]) -> list[Finding]:
        return [describe(attribute, context) for attribute in measure_all(differences, context, normalize)]

    differences = [each for each in search.differences if each.signal.name.lower() not in ignored]
    asked = findings_of([Difference.alone(signal, context) for signal in search.signals.asked])
    found = _with_asked(findings_of(with_companions(differences, context)), asked)
    if not normalize:
        found.sort(key=lambda finding: (finding.kind == "file", -finding.distance))
    faults = (
        [] if options.only_asked else health.faults(context.sample, search.copies, "frames" in search.groups.reasons)
    )
    found = [*health_findings(faults, context.sample, normalize, options.level_share), *found]
    names = [*(each.signal.name for each in search.differences), *(finding.name for finding in found)]
    left_out = tuple(dict.fromkeys(name for name in names if name.lower() in ignored))
    found = [finding for finding in found if finding.name.lower() not in ignored]

    in_both, gate = search.copies.in_both(), None
    if options.fail_above is not None:
        unit = 1.0 if normalize else float(space.axes.scores(context.sample.vectors).var(axis=0).max())
        behind = distances_behind(differences, context, normalize)
        gate = distance_gate(found, behind, options.fail_above, search.sensitivity.distance * unit, search.too_few)
    undecided = search.too_few or (gate is not None and gate.status == "inconclusive")
    if options.fail_on_overlap:
        gate = overlap_gate(in_both.shape[1], gate)

    distances = partial(space.axes.distances, a.vectors, b.vectors, normalize)
    as_in_paper = options.rank == "paper"
    shown = findings_of(largest_distances(distances(), context, options.top)) if as_in_paper else found[: options.top]
    return Diff(
        verdict="differs" if found else "inconclusive" if undecided else "same",
        findings=tuple(shown),
        asked=tuple(asked),
        a=ImageSet.of(a),
        b=ImageSet.of(b),
        evidence=search.evidence(),
        in_both=tuple((a.path(in_a), b.path(in_b)) for in_a, in_b in in_both.T.tolist()),
        ignored=left_out,
        explained=None if as_in_paper else search.explained(),
        not_shown=0 if as_in_paper else len(found) - len(shown),
        sensitivity=search.sensitivity,
        gate=gate,
        rank=options.rank,
        normalize=normalize,
        axes=space.axes,
        measure_distances=distances,
    )


def _known_names(names: Sequence[str], space: Space) -> frozenset[str]:
    """A slip of the pen would leave the gate failing for no reason that the user could see."""
    if not names:
        return frozenset()
    phrases = [name for each in (space.vocabulary, space.asked) if each for name in each.axes.names]
    known = [*space.axes.names, *phrases, *PIXEL_PROPERTIES, *ENCODING_PROPERTIES, *health.NAMES, UNNAMED]
    lowered, found = {name.lower() for name in known}, set()
    for name in names:
        # A finding's name may also say which end, or describe a style channel.
        plain = name.strip().lower()
        forms = plain, plain.removeprefix("low ").partition(":")[0]
        if (form := next(filter(lowered.__contains__, forms), None)) is None:
            raise StyleDiffError(f"No finding can be named '{name}'. Give {option('ignore')} a name as it is printed.")
        found.add(form)
    return frozenset(found)


def _with_asked(found: list[Finding], asked: list[Finding]) -> list[Finding]:
    """Add the asked phrases that differ; one that the search found too keeps its place."""
    extra = {finding.name: finding for finding in asked if finding.significant}
    found = [replace(finding, asked=True) if extra.pop(finding.name, None) else finding for finding in found]
    return [*found, *extra.values()]
