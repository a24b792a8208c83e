"""What a page's script works with: the list of images, their pictures, the map and the samples to check."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylediff.base.arrays import Indices, random_order
from stylediff.report.album import JPEG_URL, Thumbnails, album_of, thumbnails
from stylediff.report.checking import is_checkable, stratified_sample
from stylediff.report.commands import DOWNLOAD, select_commands
from stylediff.report.image_table import is_unreadable
from stylediff.report.ledger import Ledger, Scored
from stylediff.report.listing import listing, scale_of
from stylediff.report.map import Map, map_of
from stylediff.tasks.compare.atlas import Atlas
from stylediff.tasks.compare.results import ImageSet

# Pictures to embed beyond those that the page shows: random ones, and the samples that check the first findings.
_RANDOM, _CHECKED_WITH_LINKS, _MOST_PICTURES, _MOST_BYTES = 120, 3, 600, 4 * 10**6


@dataclass(frozen=True, eq=False)
class Explorer:
    """The page lists so many of the `total` images. The pictures of `linked` sets are read from disk on demand."""

    about: dict[str, Any]
    packed: dict[str, str]
    map: Map | None
    total: int
    listed: int
    embedded: int
    linked: bool


def explorer_of(
    ledger: Ledger, anchors: Collection[str], shown: Thumbnails, atlas: Atlas | None = None, pca: bool = False
) -> Explorer:
    """For the columns with these `anchors`. The pictures that are `shown` are in the page already."""
    columns = [each for each in ledger.columns if each.anchor in anchors and not is_unreadable(each)]
    sides, drawn = list(ledger.sets.values()), map_of(atlas, ledger)
    random = [random_order(len(side))[: max(1, _RANDOM // len(sides))] for side in sides]
    linked = list(map(_is_linked, sides, random))
    checks = [_checks(column, ledger) for column in columns]
    to_mark = [[row for check in each for row in check["rows"]] for each in checks if each]
    wanted = [*(start + rows for start, rows in zip(ledger.starts, random, strict=True))]
    wanted += to_mark[:_CHECKED_WITH_LINKS] if all(linked) else to_mark
    if len(ledger) <= _MOST_PICTURES:
        # Frames of clips and members of archives can be shown in no other way.
        wanted.append(np.flatnonzero(~np.array(linked)[ledger.set_numbers]))
    in_page = _rows_shown(ledger, shown)
    extra = [row for row in dict.fromkeys(np.concatenate(wanted).astype(int).tolist()) if row not in in_page]
    pictures = _pictures(ledger, extra[:_MOST_PICTURES])

    needed = [*in_page, *pictures, *(row for each in to_mark for row in each), *(drawn.rows if drawn else ())]
    needed += [row for each in columns if each.finding is None for row in np.flatnonzero(each.members)]
    rows, packed = listing(ledger, columns, np.array(needed, np.intp))

    def listed(own: Any) -> Any:
        return np.searchsorted(rows, own).tolist()

    checks = [[{**check, "rows": listed(check["rows"])} for check in each] for each in checks]
    counts = np.bincount(ledger.set_numbers[rows], minlength=len(sides)).tolist()
    about = {
        "sets": [
            {"label": label, "listed": count, "linked": link, "folder": album.folder if album.has_files else None}
            for label, count, link, album in zip(
                ledger.sets, counts, linked, (album_of(side.table) for side in sides), strict=True
            )
        ],
        "sampled": len(rows) < len(ledger),
        "columns": [{**_about(column), "checks": own} for column, own in zip(columns, checks, strict=True)],
        "commands": select_commands(ledger, columns, pca),
        "download": DOWNLOAD,
        "map": drawn and {"rows": listed(drawn.rows), "places": drawn.places.tolist()},
        "pictures": dict(zip(listed(list(pictures)), pictures.values(), strict=True)),
    }
    return Explorer(about, packed, drawn, len(ledger), len(rows), len(in_page) + len(pictures), any(linked))


def _about(column: Scored) -> dict[str, Any]:
    low, step = scale_of(column)
    finding, words = column.finding, ("picked", "not picked")
    if finding and finding.slice:
        words = "in the slice", "outside the slice"
    elif finding:
        words = ("counted", "not counted") if finding.share_a else ("past the cut", "short of the cut")
    return {
        "name": column.name,
        "thing": finding and finding.name,
        "anchor": column.anchor,
        "b": column.b,
        "low": low,
        "step": step,
        "descending": column.descending,
        "middle": column.middle,
        "words": words,
        "members": int(column.members.sum()),
        "caveat": _caveat(column),
    }


def _caveat(column: Scored) -> str:
    """Why its images may not add up to the figures of its finding."""
    if (finding := column.finding) is None or finding.slice:
        return ""
    if finding.of_boxes or (finding.kind == "label" and finding.share_a):
        return "The finding's shares are of boxes, and this list is of images."
    if "weight" in column.extras:
        return f"The finding's shares are for one mix of “{finding.held}”, and these counts are plain."
    return "" if finding.share_a else "The cut only tells the sets apart. It does not say which images show the thing."


def _checks(column: Scored, ledger: Ledger) -> list[dict[str, Any]]:
    """For the side that has more, and then for the other."""
    if not column.finding or not is_checkable(column):
        return []
    checks = []
    for side in sorted("ab", key=column.finding.more_in.__ne__):
        rows = np.flatnonzero((ledger.set_numbers == column.b) == (side == "b"))
        counted, among = column.members[rows], column.known[rows]
        sizes = [int(counted.sum()), int((among & ~counted).sum())]
        checks.append({"side": side, "sizes": sizes, "rows": rows[stratified_sample(counted, among)].tolist()})
    return checks


def _is_linked(side: ImageSet, some: Indices) -> bool:
    """Whether a browser can show its files as they were read, going by `some` of them."""
    thumbnails("", side, some.tolist())
    album = album_of(side.table)
    files = (side.table.file_of(row) for row in some.tolist())
    return album.faithful and any(file and os.path.isfile(album.located(file)) for file in files)


def _rows_shown(ledger: Ledger, shown: Thumbnails) -> set[int]:
    rows, plain = set(), {key for key, url in shown.items() if url and len(key) == 2}
    for (label, side), start in zip(ledger.sets.items(), ledger.starts.tolist(), strict=True):
        album = album_of(side.table)
        sides = [label] if len(ledger.sets) == 2 else "ab"
        drawn = (int(key) for key in album.urls if key.isdecimal())
        rows |= {start + row for row in drawn if any((each, album.names[row]) in plain for each in sides)}
    return rows


def _pictures(ledger: Ledger, rows: list[int]) -> dict[int, str]:
    """JPEGs in base64, for as many of the first rows as there is room for."""
    urls: dict[int, str] = {}
    for number, side in enumerate(ledger.sets.values()):
        own = {row: row - int(ledger.starts[number]) for row in rows if ledger.set_numbers[row] == number}
        thumbnails("", side, own.values())
        urls |= {row: album_of(side.table).urls.get(str(place), "") for row, place in own.items()}
    room = np.cumsum([len(urls[row]) for row in rows]) <= _MOST_BYTES
    return {row: urls[row].removeprefix(JPEG_URL) for row, fits in zip(rows, room, strict=True) if fits and urls[row]}
