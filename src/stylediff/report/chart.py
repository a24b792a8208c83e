"""The geometry of histograms, for inline SVGs of 100 x 100 units."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.objects import measures

_BINS, _TALLEST = 32, 94
# The measurements whose scores are not in the units of their sentences.
_AXES = {
    measures.SIZE: "log₂ of the share of the frame",
    measures.SHAPE: "log₂ of width over height",
    "aspect ratio": "log₂ of width over height",
    "frame size": "log₂ of the number of pixels",
    "JPEG compression": "100 less the quality",
    "noise": "square root of the noise",
}


@dataclass(frozen=True)
class Chart:
    """Outlines as SVG paths, and the stretches of the axis that count toward the shares.

    The axis runs from `low` to `high`. A tick is a place and its number; those of `shares` are places from the bottom.
    """

    a: str
    b: str
    counted: list[tuple[float, float]]
    thresholds: list[float]
    root_scale: bool
    low: float
    high: float
    ticks: list[tuple[float, str]]
    shares: list[tuple[float, str]]
    axis: str


def chart(finding: Finding) -> Chart:
    profile = finding.profile
    sides = [profile.a, profile.b]
    if profile.among is not None:
        parts = np.split(profile.among, [len(profile.a)])
        sides = [side[part] if part.any() else side for side, part in zip(sides, parts, strict=True)]
    sides = [side[np.isfinite(side)].astype(float) for side in sides]
    low, high = min(side.min() for side in sides), max(side.max() for side in sides)
    margin = (high - low) / 40 or 1

    def place(values: Floats) -> Floats:
        placed: Floats = (100 * (values - low + margin) / (high - low + 2 * margin)).clip(0, 100)
        return placed

    shares = [np.histogram(place(side), _BINS, (0, 100))[0] / len(side) for side in sides]
    # On a linear scale a rare mode would be too low to see.
    root_scale = finding.shape == "rare"
    heights = (np.array(shares) / np.max(shares)) ** (power := 0.5 if root_scale else 1)
    a, b = map(_outline, heights)
    thresholds = place(np.array([profile.above] if profile.below is None else [profile.above, profile.below])).tolist()
    counted = [(thresholds[0], 100.0), *((0.0, below) for below in thresholds[1:])]
    counted, thresholds = (counted, thresholds) if finding.share_a else ([], [])
    across, top = _round_numbers(low - margin, high + margin), float(np.max(shares))
    ticks = [(at, f"{value:,.12g}") for at, value in zip(place(across).tolist(), across.tolist(), strict=True)]
    up = [(_TALLEST * (share / top) ** power, f"{100 * share:.3g}%") for share in _round_numbers(0, top, 4).tolist()]
    ends = float(low - margin), float(high + margin)
    return Chart(a, b, counted, thresholds, root_scale, *ends, ticks, up, _axis(finding))


def _axis(finding: Finding) -> str:
    if finding.kind not in {"file", "label"}:
        return "score"
    name = finding.name.removeprefix("low ")
    return _AXES.get(name, name) + ", negated" * (name != finding.name)


def _round_numbers(low: float, high: float, most: int = 6) -> Floats:
    """The multiples of 1, 2 or 5 times a power of ten that lie in this range."""
    unit = 10 ** np.floor(np.log10((high - low) / most))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each * most > high - low)
    return np.asarray(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0)


def distances_outline(distances: Floats) -> str:
    """The paper's histogram of every axis's distance. Counts are on a log scale, or the few large ones would vanish."""
    heights = np.log1p(np.histogram(distances, 2 * _BINS, (0, distances.max() or 1))[0])
    return _outline(heights / heights.max())


def _outline(heights: Floats) -> str:
    return "M0 100" + "".join(f"V{100 - _TALLEST * height:.1f}h{100 / len(heights)}" for height in heights) + "V100"
