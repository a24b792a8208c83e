"""An image wherever it is: in a file, in memory, or an item of a dataset."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.arrays import as_array

_IMAGE_KEYS = ("image", "img", "pixel_values")


class UnreadableImage(Exception):
    """The message is the reason to list beside the skipped file."""


@dataclass(frozen=True, slots=True, eq=False)
class DatasetItem:
    """Loaded only when needed, so that a dataset need not fit in memory."""

    dataset: Any
    index: int
    name: str | None = None

    def load(self) -> str | bytes | Image.Image:
        try:
            return image_in(self.dataset[self.index])
        except Exception as error:  # The dataset is the user's code.
            raise UnreadableImage(str(error) or type(error).__name__) from None


Media = str | Image.Image | DatasetItem
"""A string is a path or a URL."""


def image_in(item: Any) -> str | bytes | Image.Image:
    """From an image, a path, encoded bytes or pixels; or from an (image, label) pair or a record that holds one."""
    if isinstance(item, Image.Image | bytes):
        return item
    if isinstance(item, str | os.PathLike):
        return str(item)
    if isinstance(item, tuple | list) and item:
        return image_in(item[0])
    if isinstance(item, Mapping):
        pictures = (value for value in item.values() if isinstance(value, Image.Image))
        named = (item[key] for key in (*_IMAGE_KEYS, "bytes", "path") if item.get(key) is not None)
        if (value := next(named, next(pictures, None))) is None:
            raise UnreadableImage(f"no image among the fields {list(item)}; call one 'image'")
        return image_in(value)
    return _from_pixels(as_array(item))


def _from_pixels(pixels: Any) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[0] in {1, 3, 4} and pixels.shape[2] not in {1, 3, 4}:
        pixels = pixels.transpose(1, 2, 0)
    if pixels.ndim not in {2, 3} or pixels.dtype.kind not in "uif":
        raise UnreadableImage(f"not an image but {pixels.dtype} of shape {pixels.shape}")
    white = 1 if pixels.dtype.kind == "f" else 255
    if not 0 <= pixels.min() <= pixels.max() <= white * 1.001:
        raise UnreadableImage(f"pixels outside 0 to {white}; give the dataset without its normalisation")
    pixels = np.rint(pixels * (255 / white)).astype(np.uint8)
    return Image.fromarray(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels)
