"""Copies picked files into one folder."""

import filecmp
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path


def copy_files(paths: Sequence[str], folder: Path) -> list[Path]:
    """Overwrites nothing: a name that is taken gets a number, and a copy left by an earlier run is reused."""
    folder.mkdir(parents=True, exist_ok=True)
    copies: dict[Path, None] = {}
    for source in map(Path, paths):
        for number in count(1):
            target = folder / (source.name if number == 1 else f"{source.stem}-{number}{source.suffix}")
            if target not in copies and _copy_if_free(source, target):
                copies[target] = None
                break
    return list(copies)


def _copy_if_free(source: Path, target: Path) -> bool:
    try:
        with source.open("rb") as original, target.open("xb") as copy:
            shutil.copyfileobj(original, copy)
    except FileExistsError:
        return target.is_file() and filecmp.cmp(source, target, shallow=False)
    return True
