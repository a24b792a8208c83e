"""Numbers and dates as spreadsheets write them in different countries, turned into the plain notation."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial

from stylediff.data.items import Column, is_missing

_DATES = "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"
_CLOCKS = "", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"
_NUMERIC = re.compile(r"[-+]?\d[-\d.,:/eET ]*")
_ADVICE = "Write numbers as 1234.5, and dates as 2026-03-14."


def in_plain_notation(cells: list[str], where: str, decimal_comma: bool) -> list[str]:
    """A column is rewritten only if it has one reading. With several, or with a few stray cells, a warning says so."""
    present = {cell: unicodedata.normalize("NFKC", cell).strip() for cell in cells if not is_missing(cell.strip())}
    if not present or Column.of(list(map(str.strip, present))).kind != "text":
        return cells
    readings = set()
    for notation in _notations(decimal_comma):
        with suppress(ValueError):
            readings.add(tuple(map(notation, present.values())))
    if len(readings) == 1:
        plain = dict(zip(present, readings.pop(), strict=True))
        return [plain.get(cell, cell) for cell in cells]
    if readings:
        doubtful = next(cell for cell, *each in zip(present, *readings, strict=True) if len(set(each)) > 1)
        warnings.warn(f"{where} is read as text, since '{doubtful}' has two readings. {_ADVICE}", stacklevel=1)
    elif (strays := [cell for cell in present if not _NUMERIC.fullmatch(cell.strip())]) and 2 * len(strays) < len(
        present
    ):
        warnings.warn(f"{where} is read as text, because of '{strays[0]}'. {_ADVICE}", stacklevel=1)
    return cells


def _notations(decimal_comma: bool) -> Iterator[Callable[[str], str]]:
    yield partial(_number, point=".", groups=", '")
    if decimal_comma:
        yield partial(_number, point=",", groups=". '")
    yield from (partial(_date, layout=layout) for layout in _DATES)


def _number(cell: str, point: str, groups: str) -> str:
    if not (match := re.fullmatch(rf"([+-]?(?:\d+|[1-9]\d?\d?(?:[{groups}]\d{{3}})+))(?:[{point}](\d+))?", cell)):
        raise ValueError(cell)
    return re.sub(f"[{groups}]", "", match[1]) + (f".{match[2]}" if match[2] else "")


def _date(cell: str, layout: str) -> str:
    for clock in _CLOCKS:
        with suppress(ValueError):
            return datetime.strptime(cell, layout + clock).isoformat().removesuffix("T00:00:00")
    raise ValueError(cell)
