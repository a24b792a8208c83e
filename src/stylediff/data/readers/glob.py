"""The local files that a pattern matches."""

import os
import re
from glob import glob, has_magic

from stylediff.base.errors import StyleDiffError
from stylediff.data.folders import walk
from stylediff.data.inventory import table_of_files
from stylediff.data.items import Table

_NUMBER_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


def accepts(path: str) -> bool:
    return has_magic(path) or bool(_NUMBER_RANGE.search(path))


def read(path: str, name: str) -> Table:
    matches = [match for pattern in numbered(path) for match in sorted(glob(pattern, recursive=True))]
    if not matches:
        raise StyleDiffError(f"Nothing matches {path}.")
    # With **, the pattern itself decides how deep to go.
    clutter: list[str] = []
    deep = [[match] if not os.path.isdir(match) else [] if "**" in path else walk(match, clutter) for match in matches]
    files = [file for each in deep for file in each]
    kept = [file for file in files if "__MACOSX" not in file]
    return table_of_files(name, kept, len(clutter) + len(files) - len(kept))


def numbered(pattern: str) -> list[str]:
    """WebDataset's shard-{000..127}.tar"""
    if not (match := _NUMBER_RANGE.search(pattern)):
        return [pattern]
    numbers = (f"{number:0{len(match[1])}}" for number in range(int(match[1]), int(match[2]) + 1))
    return [pattern[: match.start()] + number + pattern[match.end() :] for number in numbers]
