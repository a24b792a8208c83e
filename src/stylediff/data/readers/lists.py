"""Lists of paths and CSVs, as editors and spreadsheets save them."""

import csv
import io
import os
from collections.abc import Iterator
from dataclasses import replace

from stylediff.base.errors import StyleDiffError
from stylediff.data.entries import item_at, repeated_rows
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import LISTED_TWICE, Column, Table
from stylediff.data.storage import is_remote, open_file

# A title or Excel's "sep=;" may come before the column names.
_ROWS_BEFORE_HEADER = 5


def accepts(path: str) -> bool:
    return is_remote(path) or os.path.exists(path)


def read(path: str, name: str) -> Table:
    if has_image_suffix(path):
        raise StyleDiffError(f"{path} is a single image. Give the folder that holds the set.")
    entries, cells = _entries(path)
    items = list(map(item_at, entries))
    table = Table.of(name, items, {heading: Column.of(column) for heading, column in cells.items()})
    return replace(table, excluded=dict.fromkeys(repeated_rows(items), LISTED_TWICE))


def _entries(path: str) -> tuple[list[str], dict[str, list[str]]]:
    """The paths, and a table's other columns."""
    if path.lower().endswith((".xlsx", ".xls", ".ods")):
        raise StyleDiffError(f"{path} is a workbook. Save it as CSV UTF-8.")
    try:
        with io.TextIOWrapper(io.BufferedReader(open_file(path)), "utf-8-sig") as file:  # type: ignore[type-var]
            text = file.read()
    except UnicodeDecodeError:
        raise StyleDiffError(f"{path} is not UTF-8 text. If it lists images, save it as UTF-8.") from None
    try:
        columns = _csv_columns(text)
    except csv.Error as error:
        raise StyleDiffError(f"{path} is not a valid CSV: {error}.") from None
    if columns is None:
        if path.lower().endswith((".csv", ".tsv")):
            raise StyleDiffError(f"{path} needs a first row of column names, one of them 'file'.")
        columns = {"file": [_unquoted(line) for line in map(str.strip, text.split("\n")) if line]}
    return [_beside(path, entry) for entry in columns.pop("file")], columns


def _csv_columns(text: str) -> dict[str, list[str]] | None:
    for delimiter in ",;\t":
        rows: Iterator[list[str]] = filter(any, csv.reader(io.StringIO(text), delimiter=delimiter))
        for _, names in zip(range(_ROWS_BEFORE_HEADER), rows, strict=False):
            if "file" in (header := [name.strip().lower() for name in names]):
                # With one column, a spreadsheet that separates by semicolons leaves commas unquoted.
                cells = ([delimiter.join(row)] if len(header) == 1 else row for row in rows)
                records = [dict(zip(header, map(str.strip, row), strict=False)) for row in cells]
                return {
                    name: [record.get(name, "") for record in records if record.get("file")] for name in header if name
                }
    return None


def _unquoted(line: str) -> str:
    """Windows' "Copy as path" adds quotes."""
    return line[1:-1] if len(line) > 2 and line[0] == line[-1] == '"' else line


def _beside(list_file: str, entry: str) -> str:
    if is_remote(entry):
        return entry
    path = os.path.join(os.path.dirname(list_file), entry)
    return path.replace("\\", "/") if "\\" in entry and not os.path.lexists(path) else path
