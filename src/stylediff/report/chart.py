"""The geometry of histograms, for inline SVGs of 100 x 100 units."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.tasks.compare.results import Finding

_BINS = 32


@dataclass(frozen=True)
class Chart:
    """Outlines as SVG paths, and the stretches of the axis that count toward the shares."""

    a: str
    b: str
    counted: list[tuple[float, float]]
    thresholds: list[float]
    root_scale: bool


def chart(finding: Finding) -> Chart:
    profile = finding.profile
    sides = [profile.a, profile.b]
    if profile.among is not None:
        parts = np.split(profile.among, [len(profile.a)])
        sides = [side[part] if part.any() else side for side, part in zip(sides, parts, strict=True)]
    low, high = min(side.min() for side in sides), max(side.max() for side in sides)
    margin = (high - low) / 40 or 1

    def place(values: Floats) -> Floats:
        placed: Floats = (100 * (values - low + margin) / (high - low + 2 * margin)).clip(0, 100)
        return placed

    shares = [np.histogram(place(side), _BINS, (0, 100))[0] / len(side) for side in sides]
    # On a linear scale a rare mode would be too low to see.
    root_scale = finding.shape == "rare"
    heights = (np.array(shares) / np.max(shares)) ** (0.5 if root_scale else 1)
    a, b = map(_outline, heights)
    thresholds = place(np.array([profile.above] if profile.below is None else [profile.above, profile.below])).tolist()
    counted = [(thresholds[0], 100.0), *((0.0, below) for below in thresholds[1:])]
    return Chart(a, b, counted, thresholds, root_scale) if finding.share_a else Chart(a, b, [], [], root_scale)


def distances_outline(distances: Floats) -> str:
    """The paper's histogram of every axis's distance. Counts are on a log scale, or the few large ones would vanish."""
    heights = np.log1p(np.histogram(distances, 2 * _BINS, (0, distances.max() or 1))[0])
    return _outline(heights / heights.max())


def _outline(heights: Floats) -> str:
    return "M0 100" + "".join(f"V{100 - 94 * height:.1f}h{100 / len(heights)}" for height in heights) + "V100"
