"""The images below a local folder."""

import os

from stylediff.data.folders import entries_below, may_repeat
from stylediff.data.inventory import table_of_files
from stylediff.data.items import Table


def accepts(path: str) -> bool:
    return os.path.isdir(path)


def read(path: str, name: str) -> Table:
    clutter: list[str] = []
    entries = entries_below(path, clutter)
    return table_of_files(name, [entry.path for entry in entries], len(clutter), may_repeat(entries))
