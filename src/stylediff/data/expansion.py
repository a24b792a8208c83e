"""Replaces each file that holds many images by those: a clip by its frames, a Parquet file or stack by its rows."""

import math
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np

from stylediff.base.threads import threaded_map
from stylediff.data.decoded import UnreadableImage, reading_as
from stylediff.data.inventory import kind_of
from stylediff.data.items import PATIENT, Column, Item, Table
from stylediff.data.kinds import kind_by_name
from stylediff.data.parts import dicom, parquet, split_part, stack, video
from stylediff.data.records import NEEDS_COLUMN, cells_of, file_column, table_of_paths
from stylediff.data.storage import is_file, is_remote, open_file, reading_storage, true_reason

_SPAN = re.compile(r"#t=(\d+(?:\.\d+)?)?,(\d+(?:\.\d+)?)?\Z")
_CALLED = {"video": "video", "dicom": "DICOM", "parquet": "Parquet file", "stack": "NumPy file"}

Cells = dict[str, list[str]]


@dataclass(frozen=True)
class _Listing:
    """What one file holds. `own` are its intrinsic columns."""

    items: list[Item]
    cells: Cells = field(default_factory=dict)
    own: Cells = field(default_factory=dict)
    excluded: dict[int, str] = field(default_factory=dict)
    set_aside: dict[str, int] = field(default_factory=dict)


def split_span(path: str) -> tuple[str, float, float]:
    """clip.mp4#t=10,20 is the clip from 10 s up to 20 s."""
    if "#" in path and (match := _SPAN.search(path)) and not is_file(path):
        return path[: match.start()], float(match[1] or 0), float(match[2] or math.inf)
    return path, 0, math.inf


def expanded(table: Table, fps: float) -> Table:
    """A row's columns hold for all that its file holds."""
    items = table.items or ()
    kinds = {row: kind for row, item in enumerate(items) if row not in table.excluded and (kind := _kind(item))}
    if not kinds:
        return table
    only_tables = len(kinds) == len(items) and set(kinds.values()) == {"parquet"}
    listed = threaded_map(lambda row: _listing(items[row], kinds[row], fps, only_tables), kinds)
    listings = dict(zip(kinds, listed, strict=True))
    counts = np.array([len(listings[row].items) if row in listings else 1 for row in range(len(items))])
    starts = (counts.cumsum() - counts).tolist()
    whole = table.take(np.repeat(np.arange(len(items)), counts)).renumbered()
    new_items, excluded, set_aside = list(whole.items or ()), dict(whole.excluded), Counter(table.set_aside)
    cells: dict[tuple[str, bool], list[str]] = {}
    for row, listing in listings.items():
        rows = slice(starts[row], starts[row] + len(listing.items))
        new_items[rows] = listing.items
        excluded |= {starts[row] + place: reason for place, reason in listing.excluded.items()}
        set_aside.update(listing.set_aside)
        for intrinsic, columns in (False, listing.cells), (True, listing.own):
            for name, values in columns.items():
                if (name, intrinsic) not in cells:
                    cells[name, intrinsic] = [""] * len(whole)
                cells[name, intrinsic][rows] = values
    added = dict(whole.columns)
    for (name, intrinsic), values in sorted(cells.items(), key=lambda entry: entry[0][1]):
        added[f"file {name}" if name in added else name] = Column.of(values, intrinsic=intrinsic)
    timed = Table.of(table.name, new_items, added)
    result = replace(whole, items=timed.items, columns=added, excluded=excluded, set_aside=dict(+set_aside))
    # A table may list clips.
    return expanded(result, fps) if only_tables and all(_kind(item) != "parquet" for item in new_items) else result


def _kind(item: Item) -> str | None:
    if (file := item.file) is None or (kind := kind_by_name(file)) == "image":
        return None
    if part := split_part(file):
        return {"t": "frame", "frame": "dicom"}.get(part.axis)
    file = split_span(file)[0]
    # A list may hold a million addresses, and each would cost a request.
    kind = kind_by_name(file) if is_remote(file) else kind_of(file)
    return kind if kind in _CALLED else None


def _listing(item: Item, kind: str, fps: float, only_tables: bool) -> _Listing:
    assert item.file is not None
    part = split_part(item.file)
    if part and kind == "frame":
        return _Listing([item], own={"clip": [part.file], "time": [_decimal(part.position)]})
    path, start, end = split_span(part.file if part else item.file)
    try:
        with reading_storage(), open_file(path) as file, reading_as(_CALLED[kind]):
            if kind == "video":
                return _frames(item, path, file, fps, start, end)
            if kind == "dicom":
                return _scan(item, file)
            return _rows(item, file, only_tables) if kind == "parquet" else _stack(item, file)
    except UnreadableImage as reason:
        return _Listing([item], excluded={0: true_reason(path, reason)})


def _frames(item: Item, path: str, file: IO[bytes], fps: float, start: float, end: float) -> _Listing:
    with closing(video.Clip(file)) as clip:
        times = [_decimal(time) for time in clip.times(fps, path) if start <= time < end]
    if not times:
        raise UnreadableImage("the clip has no frame in that span")
    return _Listing(
        _parts(item, [f"{path}#t={time}" for time in times]), own={"clip": [path] * len(times), "time": times}
    )


def _scan(item: Item, file: IO[bytes]) -> _Listing:
    if not (count := len(scan := dicom.Scan(file))):
        return _Listing([], set_aside={"non-image DICOM file": 1})
    whole = count == 1 or split_part(str(item.file))
    items = [item] if whole else _parts(item, [f"{item.file}#frame={frame + 1}" for frame in range(count)])
    return _Listing(items, own={PATIENT: [scan.patient] * len(items)})


def _rows(item: Item, file: IO[bytes], may_list: bool) -> _Listing:
    rows, path = parquet.Rows(file), str(item.file)
    if not rows.has_images() and not may_list:
        return _Listing([], set_aside={"label or text file": 1})
    column = file_column(records := rows.columns())
    if rows.has_images():
        return _Listing(_parts(item, [f"{path}#row={row}" for row in range(len(rows))]), cells_of(records, {column}))
    if column is None:
        raise UnreadableImage(f"a Parquet file with no embedded images, so it {NEEDS_COLUMN}")
    listed = table_of_paths(path, {column: records[column]}, column, path)
    return _Listing(list(listed.items or ()), cells_of(records, {column}), excluded=dict(listed.excluded))


def _stack(item: Item, file: IO[bytes]) -> _Listing:
    with closing(stack.Stack(file)) as images:
        if not len(images) or "stylediff" in images.arrays:
            return _Listing([], set_aside={"NumPy file": 1})
        arrays = [name for name, array in images.stacks.items() for _ in range(array.images)]
        return _Listing(
            _parts(item, [f"{item.file}#row={row}" for row in range(len(images))]),
            cells_of(images.columns()),
            {"array": arrays} if len(images.stacks) > 1 else {},
            set_aside={"mask": images.masks},
        )


def _parts(whole: Item, names: list[str]) -> list[Item]:
    return [replace(whole, media=name, parent=whole.parent and name) for name in names]


def _decimal(seconds: float) -> str:
    return f"{seconds:.3f}".rstrip("0").rstrip(".")
