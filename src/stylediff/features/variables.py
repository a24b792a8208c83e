"""A table's columns as variables: labels or numbers, for the rows of one set or of several."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.base.errors import StyleDiffError
from stylediff.data.items import MISSING, Column, Table
from stylediff.grouping.subjects import shared_depth


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


FOLDER = "folder"
CLASS_WORDS = frozenset(words_of("label class category type kind species site fold split cluster camera device domain"))
_TRUTH_VALUES = {"true", "false", "yes", "no"}
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?")
# A number with more values than this is held fixed in fifths.
_MOST_LEVELS, _BANDS = 20, 5


@dataclass(frozen=True, eq=False)
class Variable:
    """`labels` spell each value in one way, and are empty where it is missing. `numbers` are NaN there."""

    name: str
    labels: NDArray[np.str_]
    numbers: Floats | None = None
    is_time: bool = False

    @classmethod
    def of(cls, name: str, cells: Sequence[str]) -> "Variable":
        spellings, rows = np.unique(np.asarray(cells, np.str_), return_inverse=True)
        distinct = ["" if cell.lower() in MISSING else cell for cell in spellings.tolist()]
        column = Column.of(distinct)
        if column.kind == "text" and any(map(_DECIMAL_COMMA.fullmatch, distinct)):
            column = Column.of([cell.replace(",", ".") for cell in distinct])
        if column.kind == "text":
            labels = [cell.lower() if cell.lower() in _TRUTH_VALUES else cell for cell in distinct]
            return cls(name, np.array(labels, np.str_)[rows])
        spelling = dict(zip(column.values[::-1].tolist(), distinct[::-1], strict=True))
        labels = [spelling.get(value, "") for value in column.values.tolist()]
        return cls(name, np.array(labels, np.str_)[rows], column.values[rows], column.kind == "time")

    def take(self, rows: ArrayLike) -> "Variable":
        chosen = np.asarray(rows)
        return replace(self, labels=self.labels[chosen], numbers=None if self.numbers is None else self.numbers[chosen])

    @cached_property
    def known(self) -> Mask:
        return np.asarray(self.labels != "")

    @cached_property
    def values(self) -> list[str]:
        """In sorted order."""
        _, first = np.unique((self.labels if self.numbers is None else self.numbers)[self.known], return_index=True)
        return list(self.labels[self.known][first].tolist())

    @cached_property
    def codes(self) -> Indices:
        return np.unique(self.labels, return_inverse=True)[1]

    @property
    def words(self) -> list[str]:
        return words_of(self.name)

    @cached_property
    def is_whole(self) -> bool:
        return self.numbers is not None and not self.is_time and not np.any(self.numbers[self.known] % 1)

    @property
    def is_quantity(self) -> bool:
        """Classes and sites are often numbered too."""
        coded = self.is_whole and not (CLASS_WORDS | {"id"}).isdisjoint(self.words[-1:])
        return self.numbers is not None and len(self.values) > 2 and not coded

    def cuts(self, shares: ArrayLike) -> Floats:
        """Values of a quantity that have about these shares of the rows below them, and at least one."""
        assert self.numbers is not None
        known = self.numbers[self.known]
        cuts: Floats = np.unique(np.quantile(known, np.asarray(shares), method="higher"))
        return cuts if cuts[0] > known.min() else np.union1d(cuts[1:], known[known > known.min()].min())

    def spelled(self, number: float) -> str:
        """As the table has it."""
        return str(self.labels[np.asarray(self.numbers == number).argmax()])

    def in_bands(self) -> "Variable":
        """As labels, with a quantity cut into a few ranges."""
        if not self.is_quantity or self.numbers is None or len(self.values) <= _MOST_LEVELS:
            return self
        cuts = self.cuts(np.arange(1, _BANDS) / _BANDS)
        edges = list(map(self.spelled, cuts))
        names = [f"under {edges[0]}", *map("{} to under {}".format, edges, edges[1:]), f"{edges[-1]} or more"]
        bands = np.array(names)[np.searchsorted(cuts, self.numbers, "right")]
        return Variable(self.name, np.where(self.known, bands, ""))


def date_of(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"


def variable_names(tables: Sequence[Table]) -> list[str]:
    """Those that every table has."""
    names = [[*table.columns, *([FOLDER] if table.file_of(0) else [])] for table in tables]
    return [name for name in dict.fromkeys(names[0]) if all(name in others for others in names)]


def variable_of(tables: Sequence[Table], name: str, outermost: bool = False) -> Variable:
    """For the rows of each table in turn. An image's folder is the one that holds it, or else the `outermost`."""
    for table in tables:
        if name.lower() not in (choices := variable_names([table])):
            listed = f"Choose from: {', '.join(choices)}." if choices else "Give a CSV that has it."
            raise StyleDiffError(f"{table.name} has no column '{name}'. {listed}")
    name = name.lower()
    cells = (table.columns[name].cells if name in table.columns else _folders(table, outermost) for table in tables)
    pooled = [cell for part in cells for cell in list(part)]
    return Variable(name, np.array(pooled, np.str_)) if name == FOLDER else Variable.of(name, pooled)


def _folders(table: Table, outermost: bool) -> list[str]:
    """The outermost is the first in which the paths differ."""
    folders = [(table.file_of(row) or "").replace(os.sep, "/").split("/")[:-1] for row in range(len(table))]
    level = shared_depth(folders) if outermost else -1
    return [next(iter(parts[level:]), ".") for parts in folders]
