"""The table of every image, for Python and as images.csv. docs/report.md describes it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.options import option
from stylediff.report.album import album_of
from stylediff.report.data import as_text
from stylediff.report.ledger import Ledger
from stylediff.report.words import quoted
from stylediff.tasks.compare.results import Finding

_UNREADABLE = "unreadable images"
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def image_table(ledger: Ledger) -> dict[str, list[Any]]:
    sets, files, numbers = _content(ledger)
    table: dict[str, list[Any]] = {"set": sets, "file": files}
    for name, values, whole in numbers:
        cells = (np.nan_to_num(values).astype(int) if whole else values).astype(object)
        table[name] = np.where(np.isnan(values), None, cells).tolist()  # type: ignore[call-overload]
    return table


def image_csv(ledger: Ledger) -> str:
    sets, files, numbers = _content(ledger)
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
    refuse_first((side not in {None, *ledger.sets}, f"{option('side')} is one of {quoted(ledger.sets)}, not '{side}'."))
    rows, files = columns[0].clearest(), _files(ledger)
    rows = rows if side is None else rows[ledger.set_numbers[rows] == list(ledger.sets).index(side)]
    return [files[row] for row in rows.tolist()]


def _files(ledger: Ledger) -> list[str]:
    return [file for side in ledger.sets.values() for file in album_of(side.table).files]


def _content(ledger: Ledger) -> tuple[list[str], list[str], list[tuple[str, Floats, bool]]]:
    """Each row's set and file; then each column of numbers, with its heading and whether they are whole.

    Files that could not be read have rows only if they are a finding, whose share could not be counted otherwise.
    """
    faults = [each.name for each in ledger.columns if each.finding and is_unreadable(each.finding)]
    sets, files = [label for label, side in ledger.sets.items() for _ in range(len(side))], _files(ledger)
    for label, side in ledger.sets.items() if faults else ():
        lost = [album_of(side.table).located(entry.path) for entry in side.skipped if entry.unreadable]
        sets, files = sets + [label] * len(lost), files + lost
    added, ones = len(files) - len(ledger), {*faults, *(f"{name} score" for name in faults)}
    numbers = [
        (name, np.pad(values, (0, added), constant_values=1 if name in ones else np.nan), whole)
        for name, values, whole in _numbers(ledger)
    ]
    return sets, files, numbers


def is_unreadable(finding: Finding) -> bool:
    return finding.kind == "health" and finding.name == _UNREADABLE


def _numbers(ledger: Ledger) -> Iterator[tuple[str, Floats, bool]]:
    yield "group", np.where(ledger.groups < 0, np.nan, ledger.groups), True
    for column in ledger.columns:
        yield column.name, np.where(column.known, column.members, np.nan), True
        yield f"{column.name} score", column.scores, False
        for extra, values in column.extras.items():
            yield f"{column.name} {extra}", np.where(column.known, values, np.nan), extra != "weight"


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
