"""Copies picked files into one folder."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.images.picture import UnreadableImage
from stylediff.images.storage import read_file


def copy_files(paths: Sequence[str], folder: Path) -> list[Path]:
    """Overwrites nothing: a name that is taken gets a number, and a copy left by an earlier run is reused."""
    folder.mkdir(parents=True, exist_ok=True)
    copies: dict[Path, None] = {}
    for path in paths:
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
