"""Copies picked files into one folder."""

import io
import warnings
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.data.accounting import stale_message
from stylediff.data.decode import decode, load_item
from stylediff.data.items import Item, Table
from stylediff.data.kinds import FORMATS, split_query
from stylediff.data.media import UnreadableImage
from stylediff.data.parts import PartReader, reading_order, split_part
from stylediff.data.storage import read_file


def copy_items(picked: Table, folder: Path) -> list[Path]:
    """Overwrites nothing: a name that is taken gets a number, and a copy left by an earlier run is reused.

    The regions of one file give one copy of the whole file. A frame or a row becomes a file of its own.
    """
    if any(picked.file_of(row) is None for row in range(len(picked))):
        raise StyleDiffError(f"{picked.name} has no files to copy. Use the picks' indices instead.")
    if problem := stale_picks(picked):
        raise StyleDiffError(f"Nothing was copied. {problem}")
    (folder := folder.expanduser()).mkdir(parents=True, exist_ok=True)
    copies: dict[Path, int] = {}
    for place, source, content in _files(list({item.file: item for item in picked.items or ()}.values())):
        for number in count(1):
            target = folder / (source.name if number == 1 else f"{source.stem}-{number}{source.suffix}")
            if target not in copies and _copy_if_free(content, target):
                copies[target] = place
                break
    return sorted(copies, key=copies.__getitem__)


def warn_if_stale(picked: Table) -> None:
    if problem := stale_picks(picked):
        warnings.warn(problem, stacklevel=1)


def stale_picks(picked: Table) -> str | None:
    """A vector file outlives its images."""
    items, problems = [item for item in picked.items or () if item.digest], []
    with PartReader() as parts:
        for item in map(items.__getitem__, reading_order(items)):
            try:
                load_item(item, parts)
            except UnreadableImage as reason:
                problems.append(f"{item.name}: {reason}")
    return stale_message(len(problems), "picks", picked.name, problems[0]) if problems else None


def _files(items: list[Item]) -> Iterator[tuple[int, Path, bytes]]:
    """Each one's place among the items, its name and its content. DICOM is kept whole, with its values."""
    whole: set[str] = set()
    with PartReader() as parts:
        for place in reading_order(items):
            part = split_part(path := str(items[place].file))
            source = Path(split_query(file := part.file if part else path)[0])
            try:
                if part and part.axis != "frame":
                    suffix, content = _encoded(items[place], parts)
                    yield place, Path(f"{source.stem}-{path.rpartition('#')[2].replace('=', '')}{suffix}"), content
                elif file not in whole:
                    whole.add(file)
                    yield place, source, read_file(file)
            except UnreadableImage as reason:
                raise StyleDiffError(f"Cannot copy {path}: {reason}.") from None


def _encoded(item: Item, parts: PartReader) -> tuple[str, bytes]:
    """A suffix, and the bytes."""
    if isinstance(content := load_item(item, parts), bytes):
        return FORMATS.get(decode(content, 1).format, ".dcm").split()[0], content
    content.pixels.save(file := io.BytesIO(), "PNG")
    return ".png", file.getvalue()


def _copy_if_free(content: bytes, target: Path) -> bool:
    try:
        copy = target.open("xb")
    except FileExistsError:
        return target.is_file() and target.stat().st_size == len(content) and target.read_bytes() == content
    try:
        with copy:
            copy.write(content)
    except BaseException:
        target.unlink()
        raise
    return True
