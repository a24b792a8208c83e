"""Lists of paths, CSVs and JSON Lines, as editors and spreadsheets save them."""

import csv
import io
import json
import os
import re
from collections.abc import Collection, Iterator

from stylediff.base.errors import StyleDiffError
from stylediff.data.decoded import UnreadableImage
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import Table
from stylediff.data.kinds import HEAD_BYTES, impostor, suffix_of
from stylediff.data.names import FILE_COLUMNS
from stylediff.data.notation import in_plain_notation
from stylediff.data.records import NEEDS_COLUMN, Records, file_column, heading, table_of_paths, transposed
from stylediff.data.storage import is_remote, read_file

# A title or Excel's "sep=;" may come before the column names.
_ROWS_BEFORE_HEADER = 5
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_NEXT_VALUE = re.compile(r"\S")


def accepts(path: str) -> bool:
    return is_remote(path) or os.path.exists(path)


def read(path: str, name: str) -> Table:
    if has_image_suffix(path):
        raise StyleDiffError(f"{path} is a single image. Give the folder that holds the set.")
    text = _text(path)
    is_json = suffix_of(path) in {".json", ".jsonl", ".ndjson"} or _JSON.match(text)
    records = _json_columns(path, text) if is_json else _csv_columns(path, text)
    if records is None:
        if suffix_of(path) in {".csv", ".tsv"}:
            raise StyleDiffError(f"{path} {NEEDS_COLUMN}, named in its first row.")
        records = {"file": [_unquoted(line) for line in map(str.strip, text.split("\n")) if line]}
    if (column := file_column(records)) is None:
        raise StyleDiffError(f"{path} {NEEDS_COLUMN}.")
    return table_of_paths(name, records, column, path)


def _text(path: str) -> str:
    if suffix_of(path) in {".xlsx", ".xls", ".ods"}:
        raise StyleDiffError(f"{path} is a workbook. Save it as CSV UTF-8.")
    try:
        if (content := read_file(path)) and (what := impostor(content[:HEAD_BYTES])):
            raise StyleDiffError(f"{path} is {what}.")
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnreadableImage as reason:
        raise StyleDiffError(f"Cannot read {path}: {reason}.") from None
    except UnicodeDecodeError:
        raise StyleDiffError(f"{path} is not UTF-8 text. If it lists images, save it as UTF-8.") from None


def _json_columns(path: str, text: str) -> Records:
    """A record on each line, or one list of records."""
    rows, at, decoder = [], 0, json.JSONDecoder()
    while found := _NEXT_VALUE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise StyleDiffError(f"{path} is not valid JSON: {error.msg} on line {error.lineno}.") from None
        rows += value if isinstance(value, list) else [value]
    records = transposed(
        {heading(name): value for name, value in row.items()} if isinstance(row, dict) else {"file": row}
        for row in rows
    )
    if len(rows) == 1 and not file_column(records) and {"images", "annotations"} & set(records):
        raise StyleDiffError(f"{path} is COCO JSON that lists no usable images. Give the folder of the images.")
    return records


def _csv_columns(path: str, text: str) -> Records | None:
    try:
        # A title may be "Image", so the plainest name is looked for first.
        attempts = (FILE_COLUMNS[:1], 1), (FILE_COLUMNS, 2), (FILE_COLUMNS, 1)
        return next(filter(None, (_columns_under(path, text, *attempt) for attempt in attempts)), None)
    except csv.Error as error:
        raise StyleDiffError(f"{path} is not a valid CSV: {error}.") from None


def _columns_under(path: str, text: str, wanted: Collection[str], least: int) -> Records | None:
    """Below the first row that has one of the `wanted` names, among at `least` so many."""
    for delimiter in ",;\t":
        rows: Iterator[list[str]] = filter(_has_text, csv.reader(io.StringIO(text), delimiter=delimiter))
        for _, names in zip(range(_ROWS_BEFORE_HEADER), rows, strict=False):
            header = list(map(heading, names))
            if any(name in wanted for name in header) and sum(map(bool, header)) >= least:
                # With one column, a spreadsheet that separates by semicolons leaves commas unquoted.
                cells = ([delimiter.join(row)] if len(header) == 1 else row for row in rows)
                records = [dict(zip(header, row, strict=False)) for row in cells]
                columns = {name: [record.get(name, "") for record in records] for name in header if name}
                return _typed(path, columns, decimal_comma=delimiter != ",")
    return None


def _typed(path: str, columns: dict[str, list[str]], decimal_comma: bool) -> Records:
    files = file_column(columns)
    named = [bool(cell.strip()) for cell in columns.get(files or "", ())]
    for name in columns.keys() - {files} if files else ():
        # A row of units or remarks must not turn numbers into text.
        cells = [cell * has_file for cell, has_file in zip(columns[name], named, strict=True)]
        columns[name] = in_plain_notation(cells, f"The column '{name}' of {path}", decimal_comma)
    return columns


def _has_text(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _unquoted(line: str) -> str:
    """Windows' "Copy as path" adds quotes."""
    return line[1:-1] if len(line) > 2 and line[0] == line[-1] == '"' else line
