"""What can be measured from the labels alone: each box's size, shape and place, and how many an image has."""

from collections.abc import Callable

import numpy as np

from stylediff.base.arrays import Floats

COUNT, SHARE, ONE_SIDED = "objects per image", "share of objects", "class in one set only"
SIZE, SHAPE, ACROSS, DOWN = "box size", "box shape", "horizontal position", "vertical position"
NAMES = COUNT, SHARE, ONE_SIDED, SIZE, SHAPE, ACROSS, DOWN


def rounded(value: float) -> str:
    """To two significant digits or a whole number, whichever says more."""
    return f"{value:,.0f}" if value >= 9.95 else np.format_float_positional(float(f"{value:.2g}"), trim="-")


# Each with its value in words. Size is a share of the frame, so that resizing the images changes nothing.
MEASURES: dict[str, Callable[[float], str]] = {
    SIZE: lambda value: f"{rounded(100 * 2**value)}%",
    SHAPE: lambda value: f"{2**value:.2f}:1",
    ACROSS: "{:.0%}".format,
    DOWN: "{:.0%}".format,
}


def geometry(corners: Floats, frames: Floats) -> Floats:
    """[boxes, 5]: the MEASURES, then the side of a square of the box's area, in pixels. Ratios are logarithms."""
    sides, centres = corners[:, 2:] - corners[:, :2], (corners[:, 2:] + corners[:, :2]) / 2
    area = sides.prod(axis=1)
    ratios = np.log2([area / frames.prod(axis=1), sides[:, 0] / sides[:, 1]]).T
    # Rounded, so that the last digits of a label file are never a difference.
    return np.column_stack([ratios.round(2), (centres / frames).round(3), np.log2(area) / 2])
