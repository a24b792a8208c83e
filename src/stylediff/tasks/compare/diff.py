"""Compares two embedded sets: findings, verdict and gate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.base.defaults import DEFAULT_TOP
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.spec import EncoderSpec
from stylediff.features.space import Space
from stylediff.tasks.compare.candidates import Candidates
from stylediff.tasks.compare.choice import Choice
from stylediff.tasks.compare.describe import Describer
from stylediff.tasks.compare.patterns import plain_pattern
from stylediff.tasks.compare.results import Diff, Finding, Gate, Verdict
from stylediff.tasks.compare.sample import Sample, shared_images
from stylediff.tasks.compare.search import Search, search

# "Same" would mean little from sets that could miss an attribute in 90% of one and 10% of the other.
_WIDEST_GAP_MISSED = 0.8


@dataclass(frozen=True)
class Options:
    top: int = DEFAULT_TOP
    normalize: bool = True
    rank: str = "distinct"
    fail_above: float | None = None
    only_asked: bool = False

    def check(self, phrases: Sequence[str], spec: EncoderSpec) -> None:
        refuse_first(
            (self.top < 1, f"{option('top')} must be 1 or more, not {self.top}."),
            (self.rank not in {"distinct", "paper"}, f"Unknown rank '{self.rank}'. Choose 'distinct' or 'paper'."),
            (
                self.fail_above is not None and not 0 < self.fail_above < np.inf,
                f"{option('fail_above')} needs a distance above 0.",
            ),
            (self.only_asked and not phrases, f"{option('only_asked')} needs at least one {option('ask', 'PHRASE')}."),
            (not all(phrases), f"{option('ask')} needs a phrase, not an empty text."),
            (
                bool(phrases) and spec.family not in {None, "siglip"},
                f"{option('ask')} works only in the words space, not in {spec.name}.",
            ),
        )


@dataclass(frozen=True, eq=False)
class Findings:
    """All that the search found, before any is cut for display."""

    tested: list[Finding]
    asked: list[Finding]
    search: Search

    @property
    def too_few(self) -> bool:
        return self.search.sensitivity.share_gap > _WIDEST_GAP_MISSED

    @property
    def verdict(self) -> Verdict:
        return "differs" if self.tested else "inconclusive" if self.too_few else "same"


def find(a: Embedding, b: Embedding, sample: Sample, space: Space, options: Options) -> Findings:
    # The gate must not depend on how many findings are shown.
    found = search(sample, space, max(options.top, 2 * DEFAULT_TOP), options.only_asked)
    describe = Describer(a, b, sample, found.words, options.normalize)
    asked = list(map(describe, found.asked))
    tested = _with_asked(list(map(describe, found.choices)), asked)
    unnamed = [index for index, finding in enumerate(tested) if not finding.named]
    for number, index in enumerate(unnamed[1:], 2):
        tested[index] = replace(tested[index], name=f"{tested[index].name} {number}")
    if not options.normalize:
        tested.sort(key=lambda finding: (finding.kind == "file", -finding.distance))
    return Findings(tested, asked, found)


def diff_sets(a: Embedding, b: Embedding, sample: Sample, space: Space, options: Options) -> Diff:
    findings = find(a, b, sample, space, options)
    tested, asked, found = findings.tested, findings.asked, findings.search
    gate, verdict = None, findings.verdict
    if options.fail_above is not None:
        unit = 1.0 if options.normalize else float(space.axes.scores(sample.vectors).var(axis=0).max())
        too_few = findings.too_few or found.sensitivity.distance * unit > options.fail_above
        gate = _gate(tested, options.fail_above, too_few, found.sensitivity.distance * unit)
        verdict = "inconclusive" if too_few and not tested else verdict

    if options.rank == "paper":
        distances = space.axes.distances(a.vectors, b.vectors, options.normalize)
        describe = Describer(a, b, sample, found.words, options.normalize)
        shown = list(map(describe, _largest(distances, space, sample, options.top)))
    else:
        shown = _first_of_both_kinds(tested, options.top)
    return Diff(
        verdict=verdict,
        findings=tuple(shown),
        asked=tuple(asked),
        a=a,
        b=b,
        independent=sample.unit_counts,
        searched=(int((~sample.in_b).sum()), int(sample.in_b.sum())),
        in_both=tuple((a.path(in_a), b.path(in_b)) for in_a, in_b in shared_images(a, b, sample)),
        explained=found.explained if options.rank != "paper" else None,
        not_shown=len(tested) - len(shown) if options.rank != "paper" else 0,
        sensitivity=found.sensitivity,
        gate=gate,
        rank=options.rank,
        normalize=options.normalize,
        axes=space.axes,
    )


def _with_asked(found: list[Finding], asked: list[Finding]) -> list[Finding]:
    """Add the asked phrases that differ; one that the search found too keeps its place."""
    extra = {finding.name: finding for finding in asked if finding.significant}
    return [*(extra.pop(finding.name, finding) for finding in found), *extra.values()]


def _first_of_both_kinds(findings: list[Finding], top: int) -> list[Finding]:
    """The first `top`, with up to half of the places kept for content, so that file findings cannot hide it."""
    reserved = [index for index, finding in enumerate(findings) if finding.kind == "content"][: top // 2]
    others = [index for index in range(len(findings)) if index not in reserved]
    return [findings[index] for index in sorted([*reserved, *others][:top])]


def _gate(findings: list[Finding], limit: float, too_few: bool, smallest: float) -> Gate:
    if past := [finding for finding in findings if finding.distance > limit]:
        worst = max(past, key=lambda finding: finding.distance)
        return Gate(limit, False, f"'{worst.name}' is at distance {worst.distance:.3g}, above {limit:g}.")
    if too_few:
        advice = f", or raise the limit to {smallest * 1.05:.2g} or more" if smallest > limit else ""
        return Gate(limit, False, f"Too few independent images to detect a distance of {limit:g}. Add images{advice}.")
    return Gate(limit, True, f"No significant finding is above {limit:g}.")


def _largest(distances: Floats, space: Space, sample: Sample, top: int) -> list[Choice]:
    """The paper's ranking: untested and unmerged."""
    largest = np.argsort(-distances, kind="stable")[:top]
    axes = space.axes.take(largest)
    candidates = Candidates("named", axes, axes.scores(sample.vectors))
    a, b = candidates.standard[~sample.in_b], candidates.standard[sample.in_b]
    wider = np.abs(a.std(axis=0) - b.std(axis=0)) > np.abs(a.mean(axis=0) - b.mean(axis=0))
    return [
        Choice(candidates, plain_pattern(axis, "spread" if wider[axis] else "shift"), None, 0)
        for axis in range(len(axes))
    ]
