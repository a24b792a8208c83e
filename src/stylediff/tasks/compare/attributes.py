"""Measures a difference on every image: its scores, which images count, and how many those are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.features.family import Context
from stylediff.features.policy import MOST_DOUBTFUL
from stylediff.search.design import Design
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.differences import Difference
from stylediff.tasks.compare.results import NO_SHARE, Profile, Share
from stylediff.tasks.compare.shares import of_every_image, separating_threshold, share_past


@dataclass(frozen=True, eq=False)
class Attribute:
    """`values` are the sample's part of the `profile`."""

    difference: Difference
    name: str
    profile: Profile
    values: Floats
    shares: tuple[Share, Share]
    distance: float


def measure_all(differences: Sequence[Difference], context: Context, normalize: bool = True) -> list[Attribute]:
    """Unnamed ones after the first get a number."""
    attributes = [measure(difference, context, normalize) for difference in differences]
    unnamed = [index for index, difference in enumerate(differences) if difference.signal.role == "unnamed"]
    for number, index in enumerate(unnamed[1:], 2):
        attributes[index] = replace(attributes[index], name=f"{attributes[index].name} {number}")
    return attributes


def measure(difference: Difference, context: Context, normalize: bool = True) -> Attribute:
    signal, sample, design = difference.signal, context.sample, context.design.only(difference.signal.stratum)
    family, column, end = signal.family, signal.column, float(signal.pattern["end"])
    presence = family.presence if signal.credible else None
    a, b = (end * scores for scores in _all_scores(difference, context))
    values = np.concatenate([a[sample.rows[~sample.in_b]], b[sample.rows[sample.in_b]]])

    middle = float(np.median(values)) if signal.shape == "spread" else None
    counted = values if middle is None else np.abs(values - middle)
    cut = presence.cut(column) if presence else None
    threshold, doubt = cut or (separating_threshold(counted, design, difference.more_in_b), 0.0)
    sides = [np.flatnonzero((design.high == high) & (design.weights > 0)) for high in (False, True)]
    in_a, in_b = (
        share_past(counted[side], threshold, doubt, design.units[side], design.weights[side]) for side in sides
    )
    contradicts = signal.significant and (in_b.value > in_a.value) != difference.more_in_b
    unsure = (
        cut is None
        or contradicts
        or any(np.mean(np.abs(values[side] - threshold) < doubt) > MOST_DOUBTFUL for side in sides)
    )
    shares = (NO_SHARE, NO_SHARE) if presence and unsure and not presence.nowhere[column] else (in_a, in_b)

    direction = end * family.axes.directions_of(np.array([column]))[0] if family.axes else None
    above, below = (threshold, None) if middle is None else (middle + threshold, middle - threshold)
    low, high = (a, b) if design.strata is None else (values[rows] for rows in design.balanced)
    distance = float(wasserstein(low[:, None], high[:, None], normalize)[0])
    among = np.asarray(context.conditions.strata == signal.stratum) if signal.stratum else None
    name = signal.name if end > 0 or signal.role == "unnamed" else f"low {signal.name}"
    profile = Profile(a, b, above, below, direction, among, presence is not None)
    if design.strata is not None and design.two_sided:
        sides_of_all = np.repeat([False, True], [len(a), len(b)])
        whole = Design(sides_of_all, np.arange(len(sides_of_all)), context.conditions.strata, signal.stratum)
        profile = replace(profile, weights=whole.weights)
    if shares[0] and (design.strata is None or design.two_sided):
        shares = of_every_image(shares, profile)
    return Attribute(difference, name, profile, values, shares, distance)


def _all_scores(difference: Difference, context: Context) -> list[Floats]:
    """For every image of each set, searched or not."""
    family, column, sample = difference.signal.family, difference.signal.column, context.sample
    sides: list[Floats] = []
    for images, searched in zip(sample.whole, (~sample.in_b, sample.in_b), strict=True):
        scores = np.empty(len(images))
        if len(images) > searched.sum():
            scores[:] = family.scores_of(column, images)
        scores[sample.rows[searched]] = family.scores[searched, column]
        sides.append(scores)
    return sides
