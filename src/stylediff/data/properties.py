"""What a file and its pixels are like, apart from what the picture shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import Mask, blocks
from stylediff.data.decode import Decoded

Properties = NDArray[Any]
"""Records of type PROPERTIES, one per image."""

_MEASURED_AT = 256
_SKETCH_SIDE = 16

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
        ("sketch", "u1", (_SKETCH_SIDE**2,)),
    ]
)


def measure(image: Decoded) -> Properties:
    """Pixels are measured at one size, so that sets of different resolutions can be compared."""
    grey_image = image.pixels.convert("L").resize((_MEASURED_AT, _MEASURED_AT), Image.Resampling.BICUBIC)
    grey = np.asarray(grey_image, np.float32) / 255
    colours = np.asarray(image.pixels.resize((32, 32), Image.Resampling.NEAREST))
    slope = sum(np.abs(np.diff(grey, axis=axis)).mean() for axis in (0, 1))
    curvature = sum(np.abs(np.diff(grey, 2, axis=axis)).mean() for axis in (0, 1))
    record = (
        image.width,
        image.height,
        image.format,
        image.jpeg_quality,
        np.ptp(colours, axis=2).max() <= 2,
        grey.mean(),
        grey.std(),
        curvature / (slope + 1e-6),  # A ratio, so that exposure and contrast cancel.
        np.asarray(grey_image.reduce(_MEASURED_AT // _SKETCH_SIDE)).ravel(),
    )
    return np.array(record, PROPERTIES)


def is_featureless(properties: Properties) -> Mask:
    """Blank, or noise: neighbouring parts of the picture have nothing in common."""
    featureless = properties["contrast"] < 0.01
    for rows in blocks(len(properties), 8192):
        sketches = properties["sketch"][rows].reshape(-1, _SKETCH_SIDE, _SKETCH_SIDE).astype(np.float32)
        # Independent cells differ by twice their variance.
        steps = sum(np.square(np.diff(sketches, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)) / 2
        featureless[rows] |= steps >= 1.4 * sketches.var(axis=(1, 2))
    return np.asarray(featureless)
