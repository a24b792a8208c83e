"""The table of every image, for Python and as images.csv. docs/report.md describes it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.report.album import album_of
from stylediff.report.data import as_text
from stylediff.report.ledger import Ledger, Scored
from stylediff.report.words import quoted
from stylediff.tasks.compare.results import Finding

_UNREADABLE = "unreadable images"
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def image_table(ledger: Ledger) -> dict[str, list[Any]]:
    sets, files = _names(ledger)
    table: dict[str, list[Any]] = {"set": sets, "file": files}
    for name, values, whole in _numbers(ledger, len(files)):
        cells = (np.nan_to_num(values).astype(int) if whole else values).astype(object)
        table[name] = np.where(np.isnan(values), None, cells).tolist()  # type: ignore[call-overload]
    return table


def image_csv(ledger: Ledger) -> str:
    sets, files = _names(ledger)
    numbers = list(_numbers(ledger, len(files)))
    labels = {label: _cell(as_text(label)) for label in ledger.sets}
    lines = [",".join(["set", "file", *(_cell(as_text(name)) for name, *_ in numbers)]) + "\n"]
    # Nine digits keep a float32 whole, so that a score falls on the same side of the threshold.
    form = ",".join("%.12g" if whole else "%.9g" for *_, whole in numbers)
    for rows in blocks(len(files), 20_000):
        block = np.column_stack([values[rows] for _, values, _ in numbers])
        figures = ("\n".join([form] * len(block)) % tuple(block.ravel().tolist())).replace("nan", "").split("\n")
        cells = zip(sets[rows], files[rows], figures, strict=True)
        lines += (f"{labels[label]},{_cell(as_text(file))},{rest}\n" for label, file, rest in cells)
    return "".join(lines)


def images_of(ledger: Ledger, finding: Finding | str, side: str | None) -> list[str]:
    columns = [each for each in ledger.columns if each.finding is finding or each.name == finding]
    columns = columns or [
        each for each in ledger.columns if each.finding and finding in (each.finding, each.finding.name)
    ]
    if len(columns) != 1:
        names = quoted(each.name for each in ledger.columns) or "there are none"
        wanted = finding if isinstance(finding, str) else finding.name
        raise StyleDiffError(f"{'More than one' if columns else 'No'} finding is named '{wanted}'. Give one: {names}.")
    refuse_first((side not in {None, *ledger.sets}, f"side is one of {quoted(ledger.sets)}, not '{side}'."))
    sets, files = _names(ledger)
    rows = columns[0].clearest().tolist() + list(range(len(ledger), len(files))) * is_unreadable(columns[0])
    return [files[row] for row in rows if side in {None, sets[row]}]


def is_unreadable(column: Scored) -> bool:
    return column.finding is not None and (column.finding.kind, column.finding.name) == ("health", _UNREADABLE)


def _names(ledger: Ledger) -> tuple[list[str], list[str]]:
    """Each row's set and file. Unreadable files come last if they are a finding, whose share needs them."""
    parts = [(label, album_of(side.table).files) for label, side in ledger.sets.items()]
    for label, side in ledger.sets.items() if any(map(is_unreadable, ledger.columns)) else ():
        parts.append((label, [album_of(side.table).located(entry.path) for entry in side.skipped if entry.unreadable]))
    return [label for label, files in parts for _ in files], [file for _, files in parts for file in files]


def _numbers(ledger: Ledger, count: int) -> Iterator[tuple[str, Floats, bool]]:
    """Each column of numbers for `count` rows, with its heading and whether they are whole."""

    def padded(values: Floats, unreadable: float = np.nan) -> Floats:
        return np.pad(values, (0, count - len(values)), constant_values=unreadable)

    yield "group", padded(np.where(ledger.groups < 0, np.nan, ledger.groups)), True
    for column in ledger.columns:
        unreadable = 1 if is_unreadable(column) else np.nan
        yield column.name, padded(np.where(column.known, column.members, np.nan), unreadable), True
        yield f"{column.name} score", padded(column.scores, unreadable), False
        for extra, values in column.extras.items():
            yield f"{column.name} {extra}", padded(np.where(column.known, values, np.nan)), extra != "weight"


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
