"""Copies picked files into one folder."""

from itertools import count
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.data.items import Table
from stylediff.data.media import UnreadableImage
from stylediff.data.storage import read_file


def copy_items(picked: Table, folder: Path) -> list[Path]:
    """Overwrites nothing: a name that is taken gets a number, and a copy left by an earlier run is reused.

    The regions of one file give one copy of the whole file.
    """
    files = [picked.file_of(row) for row in range(len(picked))]
    if None in files:
        raise StyleDiffError(f"{picked.name} has no files to copy. Use the picks' indices instead.")
    folder.mkdir(parents=True, exist_ok=True)
    copies: dict[Path, None] = {}
    for path in filter(None, dict.fromkeys(files)):
        try:
            source, content = Path(path), read_file(path)
        except UnreadableImage as reason:
            raise StyleDiffError(f"Cannot copy {path}: {reason}.") from None
        for number in count(1):
            target = folder / (source.name if number == 1 else f"{source.stem}-{number}{source.suffix}")
            if target not in copies and _copy_if_free(content, target):
                copies[target] = None
                break
    return list(copies)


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
