"""Packs the names, scores and cells of a ledger's rows for a page. scripts/data.js unpacks them."""

import base64
import gzip
import json
import math
from typing import Any

import numpy as np

from stylediff.base.arrays import Indices, random_rows
from stylediff.report.album import album_of
from stylediff.report.ledger import Ledger, Scored

MOST_ROWS, MOST_BYTES, _MOST_CELLS = 300_000, 9 * 10**6, 10**6
_LEVELS = 30_000


def listing(ledger: Ledger, columns: list[Scored], needed: Indices) -> tuple[Indices, dict[str, str]]:
    """The rows that are listed, and their packed content. Past the limits they are the `needed` and a random part."""
    count = min(len(ledger), MOST_ROWS)
    while True:
        rows = np.union1d(random_rows(len(ledger), count), needed) if count < len(ledger) else np.arange(len(ledger))
        codes = np.array([_codes(column, rows) for column in columns], "<u2").reshape(len(columns), len(rows))
        # With the high bytes apart from the low ones, both compress better.
        planes = np.stack([codes >> 8, codes & 255]).astype(np.uint8)
        packed = {"text": _packed(json.dumps(_text(ledger, columns, rows, needed)).encode()), "codes": _packed(planes)}
        if (size := sum(map(len, packed.values()))) <= MOST_BYTES or not count:
            return rows, packed
        count = int(0.9 * count * MOST_BYTES / size)


def scale_of(column: Scored) -> tuple[float, float]:
    """The page has each score as `low` and a whole number of steps. A step is a power of ten, so that is a rounding."""
    scores = column.scores[np.isfinite(column.scores)]
    low, high = (float(scores.min()), float(scores.max())) if len(scores) else (0, 0)
    step = 10.0 ** math.ceil(math.log10((high - low or abs(low) or 1) / _LEVELS))
    return math.floor(low / step) * step, step


def _codes(column: Scored, rows: Indices) -> Indices:
    """0 for no value. Otherwise the last bit is the membership, and the others count steps from 1."""
    low, step = scale_of(column)
    levels = np.rint(np.nan_to_num((column.scores[rows] - low) / step)).astype(np.intp)
    return np.where(column.known[rows], 2 * (levels + 1) + column.members[rows], 0)


def _text(ledger: Ledger, columns: list[Scored], rows: Indices, needed: Indices) -> dict[str, Any]:
    """Of a large table, only the `needed` rows have their cells. Those are then keyed by their place in the list."""
    sides, names = list(ledger.sets.values()), list[str]()
    all_cells = len(rows) * max(len(side.table.columns) for side in sides) <= _MOST_CELLS
    cells: list[dict[str, Any]] = []
    for number, side in enumerate(sides):
        own = rows[ledger.set_numbers[rows] == number]
        every = album_of(side.table).names
        names += every if len(own) == len(every) else [every[row] for row in (own - ledger.starts[number]).tolist()]
        kept = own if all_cells else np.intersect1d(own, needed)
        values = {name: each.cells[kept - ledger.starts[number]].tolist() for name, each in side.table.columns.items()}
        cells.append({"columns": values, "rows": None if all_cells else np.searchsorted(rows, kept).tolist()})
    return {"names": names, "cells": cells, "regions": [_regions(column, rows) for column in columns]}


def _regions(column: Scored, rows: Indices) -> dict[int, list[float]]:
    if column.regions is None:
        return {}
    seen = np.flatnonzero(column.members[rows])
    return dict(zip(seen.tolist(), column.regions[rows[seen]].round(3).tolist(), strict=True))


def _packed(content: Any) -> str:
    return base64.b64encode(gzip.compress(bytes(content), 1, mtime=0)).decode()
