"""A stream of images, which can be read only once, kept on disk so that memory does not grow with it."""

import io
import os
import shutil
from dataclasses import replace
from typing import Any

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import scratch_folder
from stylediff.data.decode import load_item
from stylediff.data.decoded import Decoded, UnreadableImage
from stylediff.data.entries import item_at
from stylediff.data.items import Item
from stylediff.data.media import DatasetItem
from stylediff.data.spool import Spool

_MOST_BYTES = 32 * 2**30
_NO_PIXELS = Image.new("RGB", (0, 0))


class Stream:
    def __init__(self) -> None:
        self._spool = Spool()
        self._room = min(_MOST_BYTES, shutil.disk_usage(scratch_folder()).free // 2)
        self._entries: list[tuple[tuple[int, int], Decoded | None] | str] = []

    def add(self, sample: Any) -> Item:
        if isinstance(sample, str | os.PathLike):
            return item_at(os.fspath(sample))
        try:
            content = load_item(Item(DatasetItem([sample], 0)))
        except UnreadableImage as reason:
            self._entries.append(str(reason))
        else:
            stored = content if isinstance(content, bytes) else content.pixels.tobytes()
            facts = None if isinstance(content, bytes) else replace(content, pixels=_NO_PIXELS)
            self._entries.append((self._spool.add(io.BytesIO(stored)), facts))
        if self._spool.size > self._room:
            raise StyleDiffError(
                f"The stream is past {self._room / 2**30:.0f} GiB, which is its limit on this disk. "
                "Cut it with itertools.islice, or give a dataset with len and [index]."
            )
        return Item(DatasetItem(self, len(self._entries) - 1))

    def __getitem__(self, index: int) -> bytes | Decoded:
        if isinstance(entry := self._entries[index], str):
            raise UnreadableImage(entry)
        place, facts = entry
        stored = self._spool.open(*place).read(place[1])
        if facts is None:
            return stored
        return replace(facts, pixels=Image.frombytes("RGB", (facts.width, facts.height), stored))
