"""The images in whatever a loader yields: a sample, or a batch as any usual collate function makes it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from stylediff.base.arrays import as_array
from stylediff.data.companions import is_flat
from stylediff.data.decode import decode_item
from stylediff.data.items import Item
from stylediff.data.media import CHANNELS, DatasetItem, UnreadableImage, image_field, is_image
from stylediff.data.names import companion_word


def samples_in(entry: Any, batched: bool = False) -> list[Any]:
    """Each holds one image. `batched` says that a loader made the entry, so an array's first axis counts images."""
    if isinstance(entry, Mapping) and not is_image(entry):
        with suppress(UnreadableImage):  # Reading the sample will give the reason.
            return _column(entry[image_field(entry)], batched)
    elif isinstance(entry, tuple | list) and entry:
        first = entry[0]
        if _is_array_batch(first, False) or (_is_column(first) and not _are_samples(entry)):
            return _column(first, batched)
        if _are_samples(entry) or (all(map(is_image, entry)) and not _is_image_and_mask(entry)):
            return list(entry)
        return _column(first, batched)
    elif _is_array_batch(entry, batched):
        return list(as_array(entry))
    return [entry]


def _column(values: Any, batched: bool) -> list[Any]:
    """The image field of a sample or of a batch."""
    if isinstance(values, tuple | list):
        return list(values)
    return list(as_array(values)) if _is_array_batch(values, batched) else [values]


def _is_array_batch(value: Any, batched: bool) -> bool:
    shape: Any = getattr(value, "shape", ())
    if len(shape) == 3:
        return shape[2] not in CHANNELS and (batched or shape[0] not in CHANNELS)
    return len(shape) == 4


def _is_column(value: Any) -> bool:
    return isinstance(value, tuple | list) and bool(value) and all(map(is_image, value))


def _are_samples(entry: Any) -> bool:
    """Records or pairs, and not the columns (images, targets) that zip(*batch) makes."""
    if isinstance(entry[0], Mapping):
        return all(isinstance(each, Mapping) for each in entry)
    pairs = all(isinstance(each, tuple | list) and each and is_image(each[0]) for each in entry)
    return pairs and not (_is_column(entry[0]) and len(entry) > 1 and _is_image_and_mask([each[0] for each in entry]))


def _is_image_and_mask(images: Any) -> bool:
    if not 2 <= len(images) <= 3:
        return False
    first, second = images[:2]
    if isinstance(second, str | os.PathLike):
        return bool(companion_word(str(second))) and companion_word(str(second)) != companion_word(str(first))
    if getattr(second, "ndim", 3) < getattr(first, "ndim", 2):
        return True
    with suppress(UnreadableImage):
        flat = (is_flat(decode_item(Item(DatasetItem(images, index))).pixels) for index in (1, 0))
        return next(flat) and not next(flat)
    return False
