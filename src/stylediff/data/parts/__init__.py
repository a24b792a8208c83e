"""Files that hold many images. A part's name is its file's and a fragment: clip.mp4#t=12.4, data.parquet#row=17."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import IO, NamedTuple, Protocol, Self

from stylediff.data.decoded import UnreadableImage, reading_as
from stylediff.data.items import Item
from stylediff.data.kinds import suffix_of
from stylediff.data.media import Content
from stylediff.data.parts import dicom, parquet, stack, video
from stylediff.data.storage import open_file, reading_storage

__all__ = ["Part", "PartReader", "dicom", "file_holding", "parquet", "reading_order", "split_part", "stack", "video"]

_FRAGMENT = re.compile(r"#(t|frame|row)=(\d{1,12}(?:\.\d{1,9})?)\Z")


class Part(NamedTuple):
    file: str
    axis: str
    position: float


def split_part(name: str) -> Part | None:
    """A file with that very name takes precedence."""
    if "#" not in name or not (match := _FRAGMENT.search(name)) or os.path.lexists(name):
        return None
    return Part(name[: match.start()], match[1], float(match[2]))


def file_holding(name: str) -> str:
    return part.file if (part := split_part(name)) else name


def reading_order(items: Sequence[Item]) -> list[int]:
    """Their places: whole files as they are given, and then each file's parts in order."""
    return sorted(range(len(items)), key=lambda place: split_part(items[place].file or "") or ())


class _Opened(Protocol):
    def read(self, position: float, /) -> Content: ...

    def close(self) -> None: ...


class PartReader(ExitStack):
    """Keeps its place in the last file, so parts are best read in their order. For one thread."""

    def __init__(self) -> None:
        super().__init__()
        self._last: tuple[tuple[str, str], _Opened] | None = None

    def __enter__(self) -> Self:
        return self

    def read(self, name: str) -> Content:
        part = split_part(name)
        assert part
        kind, opener = _opener(part)
        try:
            if not self._last or self._last[0] != part[:2]:
                self._forget()
                with reading_storage():
                    file = self.enter_context(open_file(part.file))
                with reading_as(kind):
                    self._last = part[:2], opener(file)
                self.callback(self._last[1].close)
            with reading_as(kind):
                return self._last[1].read(part.position)
        except UnreadableImage as reason:
            if reason.__cause__:  # The decoder has lost its place.
                self._forget()
            raise

    def _forget(self) -> None:
        self._last = None
        self.close()


def _opener(part: Part) -> tuple[str, Callable[[IO[bytes]], _Opened]]:
    if part.axis == "row":
        return ("Parquet", parquet.Rows) if suffix_of(part.file) == ".parquet" else ("NumPy file", stack.Stack)
    return ("video", video.Clip) if part.axis == "t" else ("DICOM", dicom.Scan)
