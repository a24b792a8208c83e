"""The three ways in which FID tools bring an image to 299 x 299 and to [-1, 1]. Each gives [3, 299, 299]."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.encoders.inception_layers import SIDE


def _bilinear(image: Image.Image, shift: float) -> Floats:
    """Without antialiasing. Places are in float32, as in the tools."""
    values = np.asarray(image).transpose(2, 0, 1)
    for axis in 1, 2:
        length = values.shape[axis]
        places = ((np.arange(SIDE, dtype=np.float32) + shift) * np.float32(length / SIDE) - shift).clip(0)
        lower = places.astype(np.intp)
        below = values.take(lower, axis).astype(np.float32)
        above = values.take(np.minimum(lower + 1, length - 1), axis)
        values = below + (above - below) * (places % 1).reshape(-1, *[1] * (2 - axis))
    return values


def _bicubic(image: Image.Image) -> Floats:
    bands = [np.asarray(band.convert("F").resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for band in image.split()]
    resized: Floats = np.stack(bands).clip(0, 255)
    return resized


RESIZES: dict[str, Callable[[Image.Image], Floats]] = {
    "pytorch-fid": lambda image: _bilinear(image, 0.5) / 127.5 - 1,
    "torch-fidelity": lambda image: _bilinear(image, 0) / 128 - 1,
    "clean-fid": lambda image: _bicubic(image) / 128 - 1,
}
