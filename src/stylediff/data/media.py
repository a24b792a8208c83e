"""An image wherever it is: in a file, in memory, or an item of a dataset."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import as_array
from stylediff.data.decoded import Decoded, reading_as
from stylediff.data.decoded import UnreadableImage as UnreadableImage
from stylediff.data.kinds import FORMATS, HEAD_BYTES, kind_by_content, kind_by_name
from stylediff.data.names import IMAGE_FIELDS, companion_word
from stylediff.data.tones import usual_range

Content = bytes | Image.Image | Decoded | NDArray[Any]
"""An array holds wide pixels, with its bands last."""

CHANNELS = frozenset({1, 3, 4})
# How far resizing can overshoot, as a part of the range; and how far normalised pixels reach.
_OVERSHOOT, _NORMALISED = 0.15, 5
# A dataset may not expect threads, and its images may share an open file.
_asking = threading.RLock()


@dataclass(frozen=True, slots=True, eq=False)
class DatasetItem:
    """Loaded only when needed, so that a dataset need not fit in memory."""

    dataset: Any
    index: int
    name: str | None = None

    def load(self) -> str | Content:
        try:
            with _asking:
                item = self.dataset[self.index]
            return image_in(item)
        except Exception as error:  # The dataset is the user's code.
            raise UnreadableImage(str(error) or type(error).__name__) from None


Media = str | Image.Image | DatasetItem
"""A string is a path or a URL."""


def undecoded(image: Image.Image) -> bytes | Image.Image:
    """The file of an image that is only opened, for which the cache can answer; or else the image, loaded."""
    with _asking, reading_as("image, or one whose file is closed"):
        if getattr(image, "tile", None) and image.format in FORMATS and not image.tell():
            file: Any = image.fp  # type: ignore[attr-defined]
            file.seek(0)
            return bytes(file.read())
        image.load()
        return image


def image_in(item: Any) -> str | Content:
    """From an image, a path, encoded bytes or pixels; or from an (image, label) pair or a record that holds one."""
    if isinstance(item, Image.Image | bytes | Decoded):
        return item
    if isinstance(item, str | os.PathLike):
        return str(item)
    if isinstance(item, list) and len(item) > 3 and all(map(is_image, item)):
        raise UnreadableImage(f"a batch of {len(item)} images; give iter(dataset) as the source")
    if isinstance(item, tuple | list) and item:
        return image_in(item[0])
    if isinstance(item, Mapping):
        return image_in(item[image_field(item)])
    return from_pixels(as_array(item))


def is_image(value: Any) -> bool:
    """Or a batch of them, in one array."""
    if isinstance(value, str | os.PathLike):
        return kind_by_name(os.fspath(value)) in {"image", "dicom"}
    if isinstance(value, bytes):
        return kind_by_content(value[:HEAD_BYTES]) is not None
    if isinstance(value, Mapping):
        return bool(value) and set(value) <= {"bytes", "path"}
    # Boxes and key points are narrower.
    return isinstance(value, Image.Image) or sum(side > 5 for side in getattr(value, "shape", ())[-3:]) >= 2


def image_field(record: Mapping[Any, Any]) -> Any:
    """The key of the picture, and not of its mask."""
    fields = {str(key).lower(): key for key, value in record.items() if value is not None}
    named = [fields[name] for name in (*IMAGE_FIELDS, "bytes") if name in fields]
    pictures = [key for key, value in record.items() if is_image(_first(value))]
    likely = [key for key in pictures if not companion_word(str(key))]
    if found := [key for key in named if key in pictures] or (likely if len(likely) == 1 else named):
        return found[0]
    if "path" in fields and not likely:
        return fields["path"]
    problem = f"cannot tell which of the fields {likely} is the image" if likely else f"no image among {list(record)}"
    raise UnreadableImage(f"{problem}; call one field 'image'")


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list | tuple) else value


def from_pixels(pixels: NDArray[Any]) -> Image.Image | NDArray[Any]:
    """Values from 0 to 1 or to 255 keep their tones. Any others are wide pixels."""
    if pixels.ndim == 4 and len(pixels) > 1:
        raise UnreadableImage(f"a batch of {len(pixels)} images; give iter(dataset) as the source")
    pixels = pixels[0] if pixels.ndim == 4 else pixels
    if pixels.ndim not in {2, 3} or pixels.dtype.kind not in "buif" or not pixels.size:
        raise UnreadableImage(f"not an image but {pixels.dtype} of shape {pixels.shape}")
    if pixels.ndim == 3 and pixels.shape[2] not in CHANNELS and len(pixels) <= max(4, min(pixels.shape[1:]) - 1):
        pixels = pixels.transpose(1, 2, 0)
    pixels = pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels
    if (pixels.ndim == 3 and pixels.shape[2] not in CHANNELS) or not (white := _white(pixels)):
        return pixels
    if pixels.dtype != np.uint8:
        pixels = np.rint(np.nan_to_num(pixels.clip(0, white)) * (255 / white)).astype(np.uint8)
    return Image.fromarray(pixels)


def _white(pixels: NDArray[Any]) -> int | None:
    if pixels.dtype.kind in "bu" and pixels.itemsize == 1:
        return 1 if pixels.dtype.kind == "b" else 255
    if pixels.dtype.kind != "f" and pixels.itemsize <= 2:
        return None
    sparse = pixels[:: max(1, len(pixels) // 64), :: max(1, pixels.shape[1] // 64)].astype(np.float32)
    low, high = usual_range(sparse)
    for white in (1, 255) if pixels.dtype.kind == "f" else (255,):
        if -_OVERSHOOT * white <= low and high <= (1 + _OVERSHOOT) * white:
            if white == 255 and max(-low, high) < _NORMALISED and (low < 0 or np.nanmax(sparse % 1) > 0):
                raise UnreadableImage("pixels outside 0 to 1; give the dataset without its normalisation")
            return white
    return None
