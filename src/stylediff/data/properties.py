"""What a file and its pixels are like, apart from what the picture shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import Floats, Mask, blocks
from stylediff.data.decoded import Decoded

Properties = NDArray[Any]
"""Records of type PROPERTIES, one per image. What a vector file is too old to hold is NaN."""

_MEASURED_AT = 256
SKETCH_SIDE = 32
# Where each hue ends on the colour wheel, in degrees. Red also has what is past the last.
HUES = {"red": 15, "orange": 45, "yellow": 75, "green": 165, "blue": 255, "purple": 295, "pink": 345}
# Below these, of 255, a pixel has no hue that a person would name.
_LEAST_SATURATION, _LEAST_VALUE = 40, 40

PROPERTIES = np.dtype(
    [
        ("width", "<i4"),
        ("height", "<i4"),
        ("format", "S8"),
        ("jpeg_quality", "<f4"),
        ("greyscale", "?"),
        ("brightness", "<f4"),
        ("contrast", "<f4"),
        ("sharpness", "<f4"),
        ("noise", "<f4"),
        ("saturation", "<f4"),
        ("warmth", "<f4"),
        ("hues", "<f4", (len(HUES),)),
        ("sketch_side", "u1"),
        ("sketch", "u1", (SKETCH_SIDE, SKETCH_SIDE)),
        # These three are zero for a picture of 8 bits.
        ("bits", "u1"),
        ("raw_mean", "<f4"),
        ("raw_range", "<f4"),
        ("digest", "<u8"),
    ]
)


def measure(image: Decoded) -> Properties:
    """Pixels are measured at one size, so that sets of different resolutions can be compared."""
    grey_image = image.pixels.convert("L").resize((_MEASURED_AT, _MEASURED_AT), Image.Resampling.BICUBIC)
    grey = np.asarray(grey_image, np.float32) / 255
    small = image.pixels.resize((32, 32), Image.Resampling.NEAREST)
    colours = np.asarray(small).reshape(-1, 3)
    chroma, (red, _, blue) = np.ptp(colours, axis=1), colours.mean(axis=0) / 255
    slope = sum(np.abs(np.diff(grey, axis=axis)).mean() for axis in (0, 1))
    down, across = (np.diff(grey, 2, axis=axis) for axis in (0, 1))
    # Immerkaer's filter, whose gain is 6, with a median so that edges do not count.
    noise = np.median(np.abs(np.diff(down[::4], 2))) / 6 / 0.6745
    record = (
        image.width,
        image.height,
        image.format,
        image.jpeg_quality,
        chroma.max() <= 2,
        grey.mean(),
        grey.std(),
        (np.abs(down).mean() + np.abs(across).mean()) / (slope + 1e-6),  # A ratio, so that exposure cancels.
        noise,
        chroma.mean() / (colours.max(axis=1).mean() + 1),
        (red - blue) / (red + blue + 0.01),
        _hue_shares(small),
        SKETCH_SIDE,
        np.asarray(grey_image.reduce(_MEASURED_AT // SKETCH_SIDE)),
        *(image.levels or (0, 0, 0)),
        0,  # The digest is known where the content is read.
    )
    return np.array(record, PROPERTIES)


def _hue_shares(image: Image.Image) -> Floats:
    hue, saturation, value = np.asarray(image.convert("HSV")).reshape(-1, 3).T
    named = np.searchsorted(list(HUES.values()), hue * (360 / 255)) % len(HUES)
    return np.bincount(named, (saturation >= _LEAST_SATURATION) & (value >= _LEAST_VALUE), len(HUES)) / len(hue)


def sketches(properties: Properties, side: int) -> NDArray[np.uint8]:
    """[images, side, side]. `side` divides SKETCH_SIDE."""
    pixels: NDArray[np.uint8] = properties["sketch"]
    if side == SKETCH_SIDE:
        return pixels
    cell = SKETCH_SIDE // side
    sums = sum(pixels[:, y::cell, x::cell].astype(np.uint16) for y, x in np.ndindex(cell, cell))
    return np.asarray((sums + cell * cell // 2) // (cell * cell), np.uint8)


def is_blank(properties: Properties) -> Mask:
    return np.asarray(properties["contrast"] < 0.01)


def is_featureless(properties: Properties) -> Mask:
    """Blank, or noise: neighbouring parts of the picture have nothing in common."""
    featureless = is_blank(properties)
    for rows in blocks(len(properties), 8192):
        cells = sketches(properties[rows], 16).astype(np.float32)
        # Independent cells differ by twice their variance.
        steps = sum(np.square(np.diff(cells, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)) / 2
        featureless[rows] |= steps >= 1.4 * cells.var(axis=(1, 2))
    return featureless
