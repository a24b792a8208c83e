"""The thumbnails of a set. Each is made once, and a saved result keeps them, so its page outlives the images."""

import base64
import io
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from PIL import Image

from stylediff.base.threads import threaded_map
from stylediff.data.accounting import stale_message
from stylediff.data.decode import CHANGED, decode_item
from stylediff.data.items import Item, Table
from stylediff.data.media import UnreadableImage
from stylediff.data.parts import PartReader, reading_order, split_part
from stylediff.data.storage import is_remote
from stylediff.report.object_pictures import box_picture, close_up
from stylediff.tasks.compare.results import Diff, Example, Finding, ImageSet

Thumbnails = dict[tuple[object, ...], str]
"""Data URLs by side and path, and for a box also by the box and the view. An unreadable image has an empty one."""

JPEG_URL = "data:image/jpeg;base64,"
_SIDE = 224


@dataclass(eq=False)
class Album:
    """Its `names` are relative to the `folder`. Unless it is `faithful`, a browser would show its files otherwise."""

    names: list[str]
    folder: str
    has_files: bool
    urls: dict[str, str] = field(default_factory=dict)
    faithful: bool = True

    @property
    def files(self) -> list[str]:
        return list(map(self.located, self.names)) if self.has_files else self.names

    def located(self, name: str) -> str:
        """From any working directory."""
        if name.startswith("/") or not self.has_files or is_remote(name):
            return name
        return os.path.normpath(os.path.join(self.folder, name))

    def placed(self, item: Item) -> Item:
        return replace(item, media=self.located(item.file)) if item.file else item


ALBUMS: WeakKeyDictionary[Table, Album] = WeakKeyDictionary()


def album_of(table: Table) -> Album:
    if table not in ALBUMS:
        has_files = bool(len(table)) and table.file_of(0) is not None
        ALBUMS[table] = Album(list(map(table.name_of, range(len(table)))), os.getcwd(), has_files)
    return ALBUMS[table]


def data_url(image: Image.Image) -> str:
    """A thumbnail, with none of the file's metadata."""
    image = image.copy()
    image.thumbnail((_SIDE, _SIDE))
    image.info.clear()
    image.save(encoded := io.BytesIO(), "JPEG", quality=76)
    return JPEG_URL + base64.b64encode(encoded.getvalue()).decode()


def thumbnails(key: str, side: ImageSet, rows: Iterable[int]) -> Thumbnails:
    if side.table.items is None:
        return {}
    album, wanted, stale = album_of(side.table), dict.fromkeys(rows), list[str]()
    items = {row: album.placed(side.table.item(row)) for row in wanted if str(row) not in album.urls}
    missing = [list(items)[place] for place in reading_order(list(items.values()))]

    def draw(row: int, parts: PartReader | None = None) -> None:
        try:
            decoded = decode_item(items[row], _SIDE * 2 // 3, parts)
        except UnreadableImage as reason:
            stale.extend([f"{album.names[row]}: {reason}"] if items[row].digest else [])
            album.faithful &= str(reason) != CHANGED
            return
        album.urls[str(row)] = data_url(decoded.pixels)
        album.faithful &= decoded.levels is None

    whole = [row for row in missing if not split_part(items[row].file or "")]
    list(threaded_map(draw, whole))
    with PartReader() as parts:
        for row in missing[len(whole) :]:
            draw(row, parts)
    if stale:
        warnings.warn(stale_message(len(stale), "report's images", side.name, min(stale)), stacklevel=1)
    return {(key, album.names[row]): album.urls.get(str(row), "") for row in wanted}


def example_thumbnails(diff: Diff, findings: Iterable[Finding]) -> Thumbnails:
    shown = [(each, finding) for finding in findings for row in vars(finding.examples).values() for each in row]
    in_a, in_b = ([each.row for each, _ in shown if each.side == key and not each.box] for key in "ab")
    views = {(each, "outlined" if each.outlined else "crop") for each, _ in shown if each.box}
    views |= {(each, "close-up") for each, finding in shown if each.outlined and finding.kind != "label"}
    albums = {"a": album_of(diff.a.table), "b": album_of(diff.b.table)}

    def of_box(wanted: tuple[Example, str]) -> tuple[tuple[object, ...], str]:
        example, view = wanted
        box = example.box
        assert box is not None
        album, label = albums[example.side], f"{example.row}{box.fragment} {view}"
        if label not in album.urls:
            image = album.placed((diff.b if example.side == "b" else diff.a).table.item(example.row))
            try:
                drawn = close_up(image, box) if view == "close-up" else box_picture(image, box, example.outlined, _SIDE)
                album.urls[label] = data_url(drawn)
            except UnreadableImage:
                pass
        return (example.side, example.path, box, view), album.urls.get(label, "")

    return thumbnails("a", diff.a, in_a) | thumbnails("b", diff.b, in_b) | dict(threaded_map(of_box, views))
