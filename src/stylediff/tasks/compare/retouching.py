"""Sharp sequences for a small generator: real photos, retouched as the axis changes the real images."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from PIL import Image, ImageOps

from stylediff.base.arrays import Floats, random_rows
from stylediff.base.progress import with_progress
from stylediff.base.threads import threaded_map
from stylediff.data.decode import decode_item
from stylediff.data.items import Item
from stylediff.data.media import UnreadableImage
from stylediff.embedding.embedded import Embedding
from stylediff.tasks.compare.pixel_trend import PixelTrend
from stylediff.tasks.compare.results import Sequences

_MEASURED_A_SIDE = 500
_MEASURED_SIDE, _SHOWN_SIDE = 128, 256


class Retoucher:
    """Holds a random sample of the sets' images, all stretched to one shape, as the model saw them."""

    def __init__(self, sets: Sequence[Embedding], shape: tuple[int, int]) -> None:
        items = [side.table.item(row) if side.table.items else None for side in sets for row in range(len(side))]
        starts = np.cumsum([0, *map(len, sets)])
        rows = np.concatenate(
            [start + random_rows(len(side), _MEASURED_A_SIDE) for start, side in zip(starts, sets, strict=False)]
        )
        height, width = (round(side * _MEASURED_SIDE / np.sqrt(np.prod(shape))) for side in shape)
        read = threaded_map(partial(_stretched, size=(width, height)), [items[row] for row in rows])
        found = zip(with_progress(read, len(rows), "Measuring pixels", "images"), rows, strict=True)
        readable = {int(row): np.asarray(picture) for picture, row in found if picture}
        self._items, self._rows = items, list(readable)
        self._pixels = np.array(list(readable.values()), np.uint8)

    def sequences(self, values: Floats, targets: Floats, count: int) -> Sequences:
        """`count` photos at each of the `targets`, or none if the axis makes no clear change in any one place.

        `values` has the place on the axis of each image of the sets.
        """
        trend = PixelTrend(self._pixels, values[self._rows])
        starts = trend.starts(count).tolist() if trend.is_clear else []
        photos = {index: _photo(self._items[self._rows[index]], _SHOWN_SIDE) for index in starts}
        fitted = {index: _fitted(photo) for index, photo in photos.items() if photo}
        return tuple(tuple(trend.moved(index, photo, target) for target in targets) for index, photo in fitted.items())


def _photo(item: Item | None, at_least: int) -> Image.Image | None:
    with suppress(UnreadableImage):
        return decode_item(item, at_least).pixels if item else None
    return None


def _stretched(item: Item | None, size: tuple[int, int]) -> Image.Image | None:
    photo = _photo(item, _MEASURED_SIDE)
    return photo and photo.resize(size, Image.Resampling.BILINEAR)


def _fitted(photo: Image.Image) -> Image.Image:
    return ImageOps.contain(photo, (_SHOWN_SIDE, _SHOWN_SIDE)) if max(photo.size) > _SHOWN_SIDE else photo
