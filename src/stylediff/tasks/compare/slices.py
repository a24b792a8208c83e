"""Findings as slices: the images on which an outcome is worse, and by how much."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.features.conditions import Outcome
from stylediff.features.family import Context
from stylediff.features.policy import PREFERENCES
from stylediff.stats.adjusted import Adjusted
from stylediff.tasks.compare.attributes import Attribute
from stylediff.tasks.compare.examples import PER_ROW, cheapest, examples_at
from stylediff.tasks.compare.naming import typical
from stylediff.tasks.compare.results import Examples, Finding, Measure, Rule, Side, Slice
from stylediff.tasks.compare.signals import Signal, features_of


def toward_failures(signals: Sequence[Signal], context: Context) -> list[Signal]:
    """Turns each signal to the end that fails. A thing has no other end, so its lack is a poorer account."""
    if (outcome := context.conditions.outcome) is None or not signals:
        return list(signals)
    turned = []
    gaps = Adjusted(features_of(signals, context.design), context.design.contrast).gaps
    for signal, gap in zip(signals, gaps * outcome.worse, strict=True):
        if gap > 0:
            turned.append(signal)
        elif signal.role in {"phrase", "column"}:
            turned.append(replace(signal, discount=PREFERENCES["restatement"]))
        elif signal.pattern["shape"] == "shift":
            pattern = np.array(signal.pattern)
            pattern["end"] *= -1
            turned.append(replace(signal, pattern=pattern))
    return turned


def measure_of(outcome: Outcome) -> Measure:
    worse: Side = "b" if outcome.worse > 0 else "a"
    values = outcome.shortfall if outcome.rate_of else outcome.numbers
    return Measure(outcome.name, float(values.mean()), worse, outcome.errors, outcome.rate_of, outcome.is_time)


def as_slice(finding: Finding, attribute: Attribute, context: Context) -> Finding:
    """Its figures are of all images, searched or not. It stays as it is if they do not bear it out."""
    if (outcome := context.conditions.outcome) is None or not finding.significant:
        return finding
    measure, profile, signal = measure_of(outcome), finding.profile, attribute.difference.signal
    has_it = finding.more_in == measure.worse
    compared = np.ones(len(outcome.numbers), bool) if profile.among is None else profile.among
    inside = (profile.counts(np.concatenate([profile.a, profile.b])) == has_it) & compared
    outside = compared & ~inside
    if not inside.any() or not outside.any():
        return finding

    values, strata = outcome.shortfall if outcome.rate_of else outcome.numbers, context.conditions.strata
    excess = outcome.shortfall[inside].mean() - _expected(outcome.shortfall, inside, outside, strata)
    if excess <= 0:
        return finding
    rows = [np.flatnonzero(part[context.rows]) for part in (inside, outside)]
    part = Slice(
        measure=measure,
        rule=_rule(finding, has_it, float(signal.pattern["end"])),
        images=int(inside.sum()),
        value=float(values[inside].mean()),
        elsewhere=float(values[outside].mean()),
        expected=_expected(values, inside, outside, strata),
        excess_share=float(excess * inside.sum() / outcome.shortfall.sum()),
        typical=typical(signal, *rows) if finding.shape != "spread" and all(map(len, rows)) else None,
    )
    return replace(finding, slice=part, examples=_examples(finding, attribute, has_it, inside, outside, context))


def _examples(
    finding: Finding, attribute: Attribute, has_it: bool, inside: Mask, outside: Mask, context: Context
) -> Examples:
    """The slice's clearest failures, its clearest other images, the images furthest outside it, and its edge."""
    design, rows = context.design, context.rows
    failing = design.high == (finding.more_in == "b" if has_it else finding.more_in == "a")
    depth = attribute.values * (1 if has_it else -1)
    high, others, low, edge = (
        examples_at(cheapest(cost, among, design, count), context.sample)
        for cost, among, count in (
            (-depth, inside[rows] & failing, 2 * PER_ROW),
            (-depth, inside[rows] & ~failing, PER_ROW),
            (depth, outside[rows], PER_ROW),
            (np.abs(attribute.values - finding.profile.above), inside[rows], PER_ROW),
        )
    )
    return replace(finding.examples, high=high, most_different=others, low=low, at_threshold=edge)


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    """By their share of the error. What the failures merely lack comes after what they have."""
    slices = [(finding.slice, finding) for finding in findings if finding.slice]
    slices.sort(key=lambda pair: (pair[1].more_in != pair[0].measure.worse, -pair[0].excess_share))
    return [finding for _, finding in slices]


def _rule(finding: Finding, has_it: bool, end: float) -> Rule:
    if not finding.named:
        return "unnamed"
    if finding.shape == "spread":
        return "extreme"
    if finding.kind == "column" or (finding.shape != "degree" and finding.profile.by_presence):
        return "with" if has_it else "without"
    return "most" if has_it == (end > 0) else "least"


def _expected(values: Floats, inside: Mask, outside: Mask, strata: Indices | None) -> float:
    """The mean that the images inside would have, were each like those outside in its stratum."""
    if strata is None:
        return float(values[outside].mean())
    sums, counts = (np.bincount(strata, outside * each)[strata[inside]] for each in (values, 1))
    return float(np.where(counts > 0, sums / counts.clip(1), values[inside]).mean())
