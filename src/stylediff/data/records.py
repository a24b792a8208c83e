"""From the columns of any table, in a file or in memory, to items with typed columns."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from numbers import Number
from typing import Any

import numpy as np

from stylediff.data.entries import beside, item_at, repeated_rows
from stylediff.data.items import LISTED_TWICE, Column, Item, Table
from stylediff.data.kinds import kind_by_name
from stylediff.data.names import FILE_COLUMNS, companion_word

Records = Mapping[str, Sequence[Any]]
"""Each column's values, by its name."""

NEEDS_COLUMN = "needs a column of paths called 'file', 'path', 'filename', 'file_name', 'image' or 'image_path'"
NO_FILE = "the row names no file"

# A column of text takes the room of its longest cell in every row.
_LONGEST_CELL = 500


def table_of_paths(name: str, records: Records, column: str, list_file: str = "") -> Table:
    """Each file counts once."""
    entries = [os.fspath(each) if isinstance(each, os.PathLike) else cell_of(each) for each in records[column]]
    items = [
        item_at(beside(list_file, entry)) if entry else Item(f"{name}, row {row + 1}")
        for row, entry in enumerate(entries)
    ]
    excluded = dict.fromkeys(repeated_rows(items), LISTED_TWICE) | {
        row: NO_FILE for row, entry in enumerate(entries) if not entry
    }
    return replace(Table.of(name, items, columns_of(records, {column})), excluded=excluded)


def file_column(records: Records) -> str | None:
    """One that holds images' names goes first: "path" may be the folder of "filename"."""
    spelled = {heading(name): name for name in records}
    firsts = {name: next(filter(cell_of, values), None) for name, values in records.items()}
    of_paths = [name for name, first in firsts.items() if isinstance(first, str | os.PathLike | None)]
    pictured = [name for name in of_paths if kind_by_name(str(firsts[name])) and not companion_word(name)]
    named = [spelled[name] for name in FILE_COLUMNS if name in spelled and spelled[name] in of_paths]
    likely = [name for name in named if name in pictured or heading(name) == "file"]
    return next(iter(likely or (pictured if len(pictured) == 1 else named)), None)


def heading(name: object) -> str:
    return str(name).strip().lower()


def columns_of(records: Records, without: Collection[str | None] = ()) -> dict[str, Column]:
    return {name: Column.of(cells) for name, cells in cells_of(records, without).items()}


def cells_of(records: Records, without: Collection[str | None] = ()) -> dict[str, list[str]]:
    """Of the columns with one plain value a row."""
    return {
        heading(name): [cell_of(value)[:_LONGEST_CELL] for value in values]
        for name, values in records.items()
        if name not in without and all(map(_is_plain, values))
    }


def cell_of(value: Any) -> str:
    """As a CSV would hold it."""
    if isinstance(value, str):
        return str(value).strip()
    # pandas has two missing values of its own.
    if value is None or type(value).__name__ in {"NAType", "NaTType"} or (isinstance(value, float) and np.isnan(value)):
        return ""
    return value.isoformat() if isinstance(value, date) else str(value)


def transposed(rows: Iterable[Mapping[str, Any]]) -> Records:
    rows = list(rows)
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | Number | date | np.generic | os.PathLike) or not (
        hasattr(value, "__len__") or hasattr(value, "size")
    )
