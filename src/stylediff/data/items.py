"""The table of items that every source becomes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylediff.base.arrays import Indices, as_rows
from stylediff.data.media import DatasetItem, Media

LISTED_TWICE = "listed twice"
PATIENT = "patient"

ColumnKind = Literal["number", "time", "text"]

MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"})
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME_COLUMNS = ("time", "timestamp")


class Region(NamedTuple):
    """In pixels of the upright image, at its stored size."""

    x: int
    y: int
    width: int
    height: int

    @property
    def fragment(self) -> str:
        """What follows the file's name, as in W3C media fragments."""
        return "#xywh={},{},{},{}".format(*self)


@dataclass(frozen=True, slots=True)
class Item:
    """An image or a region of one. `time` is in seconds, and `parent` is the file that the item is a region of.

    An item from a vector file has the `digest` of what was embedded, so that nothing else is shown in its place.
    """

    media: Media
    region: Region | None = None
    time: float | None = None
    parent: str | None = None
    digest: int = field(default=0, compare=False, repr=False)

    @property
    def file(self) -> str | None:
        """The path or URL that holds it, if one does."""
        return self.media if isinstance(self.media, str) else None

    @property
    def name(self) -> str | None:
        whole = self.media.name if isinstance(self.media, DatasetItem) else self.file
        return whole + self.region.fragment if whole and self.region else whole


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are the source's text. `values` are numbers, or seconds since 1970; NaN where missing, and for text.

    An `intrinsic` column is not the user's: it says where each item is from, such as its clip or its patient.
    """

    kind: ColumnKind
    cells: NDArray[np.str_]
    values: NDArray[np.float64]
    intrinsic: bool = False

    @classmethod
    def of(cls, cells: Sequence[str], kind: ColumnKind | None = None, intrinsic: bool = False) -> "Column":
        """Without a `kind`, it is the first that fits every cell that is not missing."""
        text, present = np.array(cells, np.str_), [cell for cell in set(cells) if not is_missing(cell)]
        parsers = {"number": _number, "time": _seconds}
        for candidate in ("number", "time"):
            if kind == candidate or (kind is None and present):
                try:
                    parsed = {cell: parsers[candidate](cell) for cell in present}
                except ValueError:
                    continue
                values = np.array([parsed.get(cell, np.nan) for cell in cells], np.float64)
                return cls(candidate, text, values, intrinsic)
        return cls("text", text, np.full(len(text), np.nan), intrinsic)

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: ArrayLike) -> "Column":
        chosen = as_rows(rows, len(self))
        return Column(self.kind, self.cells[chosen], self.values[chosen], self.intrinsic)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Row i was entry `positions[i]` of its source. Bare vectors have no `items`.

    `excluded` has the reasons to skip some of the rows. `set_aside` counts the source's other files by their kind.
    """

    name: str
    items: Sequence[Item] | None
    positions: Indices
    columns: Mapping[str, Column] = field(default_factory=dict)
    excluded: Mapping[int, str] = field(default_factory=dict)
    set_aside: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, items: Sequence[Item], columns: Mapping[str, Column] | None = None) -> "Table":
        """A whole source. The items get their times from the columns."""
        if clock := _time_column(columns or {}):
            timed = zip(items, clock.values.tolist(), strict=True)
            items = [item if math.isnan(at) else replace(item, time=at) for item, at in timed]
        return cls(name, items, np.arange(len(items)), columns or {})

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"Table({self.name}: {len(self):,} rows, columns {list(self.columns)})"

    def item(self, row: int) -> Item:
        assert self.items is not None, "Bare vectors have no items."
        return self.items[row]

    def file_of(self, row: int) -> str | None:
        return None if self.items is None else self.items[row].file

    def name_of(self, row: int) -> str:
        """The item's name, or for one without a file its position in the source."""
        return (None if self.items is None else self.items[row].name) or str(self.positions[row])

    def take(self, rows: ArrayLike) -> "Table":
        """The subset in these rows, given as numbers or as a boolean mask."""
        chosen = np.arange(len(self))[as_rows(rows, len(self))]
        numbers = chosen.tolist()
        return replace(
            self,
            items=None if self.items is None else [self.items[row] for row in numbers],
            positions=self.positions[chosen],
            columns={name: column.take(chosen) for name, column in self.columns.items()},
            excluded={new: self.excluded[old] for new, old in enumerate(numbers) if old in self.excluded},
        )

    def renumbered(self) -> "Table":
        """As a source of its own, whose positions are its rows."""
        return replace(self, positions=np.arange(len(self)))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def _number(cell: str) -> float:
    # Python reads "2024_01" as a number.
    if "_" in cell or not math.isfinite(value := float(cell)):
        raise ValueError(cell)
    return value


def _seconds(cell: str) -> float:
    """A time without a zone counts as UTC, so that every machine reads it alike."""
    if not _ISO_DATE.match(cell):
        raise ValueError(cell)
    moment = datetime.fromisoformat(cell)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _time_column(columns: Mapping[str, Column]) -> Column | None:
    named = [columns[name] for name in _TIME_COLUMNS if name in columns and columns[name].kind != "text"]
    return next(iter(named + [column for column in columns.values() if column.kind == "time"]), None)
