"""From the paths that a source lists to items."""

import os
import re
from collections.abc import Sequence

from stylediff.base.files import fingerprint
from stylediff.data.items import Item, Region
from stylediff.data.kinds import split_query
from stylediff.data.storage import absolute, is_file, is_remote

_FRAGMENT = re.compile(r"#xywh=(?:pixel:)?(\d{1,9}),(\d{1,9}),(\d{1,9}),(\d{1,9})\Z")


def item_at(entry: str) -> Item:
    """photo.jpg#xywh=10,20,64,48 is a region of photo.jpg, unless a file has that very name."""
    if not (match := _FRAGMENT.search(entry)) or is_file(entry):
        return Item(entry)
    file = entry[: match.start()]
    return Item(file, Region(*map(int, match.groups())), parent=file)


def beside(list_file: str, entry: str) -> str:
    """A list's entries are relative to the list."""
    if is_remote(entry):
        return entry
    path = os.path.join(os.path.dirname(split_query(list_file)[0]), entry)
    return path.replace("\\", "/") if "\\" in entry and not os.path.lexists(path) else path


def repeated_rows(items: Sequence[Item]) -> set[int]:
    """The items that are the same part of the same file as an earlier one, by any spelling or link."""
    first: dict[object, int] = {}
    keys = ((_identity(str(item.media)), item.region) for item in items)
    return {row for row, key in enumerate(keys) if first.setdefault(key, row) != row}


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return absolute(path)
    # Some network file systems number no files.
    return fingerprint(status) if status.st_ino else os.path.realpath(path)
