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
from stylediff.features.columns import questions
from stylediff.features.conditions import NO_CONDITIONS, Conditions
from stylediff.features.directions import UNNAMED
from stylediff.features.file_properties import ENCODING_PROPERTIES, PIXEL_PROPERTIES
from stylediff.features.space import Space
from stylediff.grouping.groups import GroupBy
from stylediff.tasks.compare.atlas import Atlas
from stylediff.tasks.compare.attributes import measure_all
from stylediff.tasks.compare.differences import Difference, with_companions
from stylediff.tasks.compare.gate import distance_gate, distances_behind, overlap_gate
from stylediff.tasks.compare.health import health_findings
from stylediff.tasks.compare.locating import located
from stylediff.tasks.compare.mix import MIX_SHARE, mix_finding
from stylediff.tasks.compare.naming import describe
from stylediff.tasks.compare.paper import largest_distances
from stylediff.tasks.compare.results import Diff, Finding, ImageSet
from stylediff.tasks.compare.search import search_sets
from stylediff.tasks.compare.sighted import with_closer_answers, with_small_things
from stylediff.tasks.compare.slices import as_slice, measure_of, worst_first
from stylediff.tasks.compare.small_things import look_closer
from stylediff.tasks.compare.viewer import Viewer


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


def compare_sets(
    a: Embedding,
    b: Embedding,
    space: Space,
    options: CompareOptions,
    conditions: Conditions = NO_CONDITIONS,
    viewer: Viewer | None = None,
) -> Diff:
    """With a `viewer`, the parts of the pictures are looked at too."""
    ignored, outcome = _known_names(options.ignore, space, conditions), conditions.outcome
    with_mix = conditions.within is not None and not options.only_asked
    level_share = options.level_share * (1 - MIX_SHARE * with_mix)
    closely = bool(viewer and viewer.looks_closely_at(a, b)) and not outcome and options.rank != "paper"
    level_share /= 1 + closely
    search = search_sets(a, b, space, options.group_by, options.only_asked, ignored, level_share, conditions)
    context, normalize = search.context, options.normalize

    def findings_of(differences: Sequence[Difference]) -> list[Finding]:
        attributes = measure_all(differences, context, normalize)
        return [as_slice(describe(attribute, context), attribute, context) for attribute in attributes]

    differences = [each for each in search.differences if each.signal.name.lower() not in ignored]
    asked = findings_of([Difference.alone(signal, context) for signal in search.signals.asked])
    found = findings_of(differences if outcome else with_companions(differences, context))
    close, notes = look_closer(search, viewer, options.only_asked, level_share) if viewer and closely else (None, ())
    if close:
        found = with_small_things(found, search.differences, close, ignored, normalize)
        asked = with_closer_answers(asked, close, normalize)
    found = _with_asked(found, asked)
    if outcome:
        found = worst_first(found)
    elif not normalize:
        found.sort(key=lambda finding: (finding.kind == "file", -finding.distance))
    if not options.only_asked and not outcome:
        faults = health.faults(context.sample, search.copies, "frames" in search.groups.reasons)
        found = [*health_findings(faults, context.sample, normalize, options.level_share), *found]
    mix = mix_finding(context, ignored, normalize, options.level_share) if with_mix else None
    names = [*(each.signal.name for each in search.differences), *(finding.name for finding in found)]
    left_out = tuple(dict.fromkeys(name for name in names if name.lower() in ignored))
    found = [finding for finding in found if finding.name.lower() not in ignored]

    shown, found = ([*part, *filter(None, [mix])] for part in (found[: options.top], found))

    # A failure may well have a twin that does not fail.
    in_both = np.empty((2, 0), np.intp) if outcome and not options.fail_on_overlap else search.copies.in_both()
    gate = None
    if options.fail_above is not None:
        unit = 1.0 if normalize else float(space.axes.scores(context.sample.vectors).var(axis=0).max())
        behind = distances_behind(differences, context, normalize)
        gate = distance_gate(found, behind, options.fail_above, search.sensitivity.distance * unit, search.too_few)
    undecided = search.too_few or (gate is not None and gate.status == "inconclusive")
    if options.fail_on_overlap:
        gate = overlap_gate(in_both.shape[1], gate)

    distances = partial(space.axes.distances, a.vectors, b.vectors, normalize)
    as_in_paper = options.rank == "paper"
    shown = findings_of(largest_distances(distances(), context, options.top)) if as_in_paper else shown
    if viewer:
        shown, asked = ([located(finding, (a, b), viewer) for finding in part] for part in (shown, asked))
    return Diff(
        verdict="differs" if found else "inconclusive" if undecided else "same",
        findings=tuple(shown),
        asked=tuple(asked),
        a=ImageSet.of(a),
        b=ImageSet.of(b),
        evidence=replace(search.evidence(), examined=close.examined if close else None),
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
        measure=measure_of(outcome) if outcome else None,
        held=conditions.within.name if conditions.within else None,
        atlas=Atlas.of(a, b),
        blank=search.copies.blank,
        notes=notes,
    )


def _known_names(names: Sequence[str], space: Space, conditions: Conditions) -> frozenset[str]:
    """A slip of the pen would leave the gate failing for no reason that the user could see."""
    if not names:
        return frozenset()
    phrases = [name for each in (space.vocabulary, space.asked) if each for name in each.axes.names]
    known = [*space.axes.names, *phrases, *PIXEL_PROPERTIES, *ENCODING_PROPERTIES, *health.NAMES, UNNAMED]
    variables = [*conditions.columns, *filter(None, [conditions.within])]
    by_column = {each.name: {name.lower() for name, _ in questions(each)} for each in variables}
    lowered, found = {name.lower() for name in known}.union(*by_column.values()), set()
    for name in names:
        # A finding's name may also say which end, or describe a style channel.
        plain = name.strip().lower()
        if plain in by_column:
            found |= by_column[plain]
            continue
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
