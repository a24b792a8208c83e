"""The gate: whether new data may pass."""

from collections.abc import Iterator, Sequence

import numpy as np

from stylediff.features.family import Context
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.differences import Difference
from stylediff.tasks.compare.results import Finding, Gate


def distances_behind(
    differences: Sequence[Difference], context: Context, normalize: bool
) -> Iterator[tuple[str, float]]:
    """For each difference, the largest distance among the signals in it: merging must not hide one from the gate."""
    for difference in differences:
        largest = 0.0
        for family, stratum in {(signal.family, signal.stratum) for signal in difference.signals}:
            own = (each for each in difference.signals if (each.family, each.stratum) == (family, stratum))
            scores = family.scores[:, np.unique([signal.column for signal in own])]
            low, high = (scores[rows] for rows in context.design.only(stratum).balanced)
            largest = max(largest, wasserstein(low, high, normalize).max())
        yield f"A difference that goes with '{difference.signal.name}'", float(largest)


def distance_gate(
    findings: Sequence[Finding], behind: Iterator[tuple[str, float]], limit: float, detectable: float, too_few: bool
) -> Gate:
    """`detectable` is the smallest distance that would be significant."""
    own = ((f"'{finding.name}'", finding.distance) for finding in findings)
    for distances in own, behind:
        subject, distance = max(distances, key=lambda pair: pair[1], default=("", 0.0))
        if distance > limit:
            return Gate(limit, "failed", f"{subject} is at distance {distance:.3g}, above {limit:g}.")
    if too_few or detectable > limit:
        advice = f", or raise the limit to {detectable * 1.05:.2g} or more" if not too_few else ""
        reason = f"Too few independent images to detect a distance of {limit:g}. Add images{advice}."
        return Gate(limit, "inconclusive", reason)
    return Gate(limit, "passed", f"No significant difference is above {limit:g}.")


def overlap_gate(in_both: int, other: Gate | None) -> Gate:
    """Joined with the `other` gate, if there is one."""
    if not in_both:
        return other or Gate(None, "passed", "No image is in both sets.")
    earlier = f" {other.reason}" if other and other.status == "failed" else ""
    return Gate(other.fail_above if other else None, "failed", f"Images of B that are also in A: {in_both:,}.{earlier}")
