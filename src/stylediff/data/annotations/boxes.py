"""The boxes of a table's images: checked, and in pixels of the images as they really are."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.data.annotations.census import Account, Fault
from stylediff.data.annotations.index import LabelIndex
from stylediff.data.annotations.labels import CROWD, OUTSIDE, Box, Labels
from stylediff.data.annotations.layout import as_given
from stylediff.data.decoded import UnreadableImage
from stylediff.data.items import Item, Region, Table

_TURNED = "its labels are for the image turned on its side"


@dataclass(frozen=True, eq=False)
class Boxes:
    """Box i is in row `rows[i]` of the table. `corners` are left, top, right and bottom; `frames` width and height."""

    table: Table
    labelled: Mask
    rows: Indices
    classes: NDArray[np.str_]
    corners: Floats
    frames: Floats
    account: Account

    def __len__(self) -> int:
        return len(self.rows)

    def crop(self, box: int) -> Item:
        image, (left, top, right, bottom) = self.table.item(int(self.rows[box])), self.corners[box].round().tolist()
        region = Region(int(left), int(top), int(right - left), int(bottom - top))
        return replace(image, region=region, parent=image.file)


def read_boxes(index: LabelIndex, table: Table, sizes: NDArray[np.integer]) -> Boxes:
    """`sizes` are [images, 2]: the width and height of each."""
    labelled, rows, kept = np.zeros(len(table), bool), list[int](), list[Box]()
    missing, bad, counts = list[Fault](), list[Fault](), Counter[str]()
    for row, (width, height) in enumerate(sizes.tolist()):
        name = table.name_of(row)
        try:
            labels = _labels_of(name, index, counts)
            if labels.size == (height, width) != (width, height):
                raise UnreadableImage(_TURNED)
        except UnreadableImage as reason:
            missing.append(Fault(name, str(reason)))
            continue
        labelled[row], frame = True, _frame_of(labels, width, height)
        counts["rescaled"] += not labels.relative and frame != (width, height)
        for box in _checked(labels.boxes, width / frame[0], height / frame[1], width, height):
            if isinstance(box, Box):
                rows.append(row)
                kept.append(box)
            elif box == CROWD:
                counts["crowds"] += 1
            else:
                bad.append(Fault(name, box))
    places = index.places(table)
    bad += (Fault(place.path, "of an image that is not listed") for place in places for _ in range(place.orphans))
    account = Account(
        formats=tuple(dict.fromkeys(place.format for place in places)),
        read_from=tuple(as_given(place.path, table.name) for place in places),
        names_from=tuple(
            dict.fromkeys(
                as_given(each.file, table.name) for place in places if (each := place.classes or index.borrowed)
            )
        ),
        boxes=len(kept),
        labelled_images=int(labelled.sum()),
        crowds=counts["crowds"],
        rescaled=counts["rescaled"],
        backgrounds=counts["backgrounds"],
        without_labels=tuple(missing),
        bad_boxes=tuple(bad),
        unmatched=tuple(labels for place in places for labels in index.unmatched[place]),
    )
    corners = np.array([box[1:] for box in kept], np.float64).reshape(-1, 4)
    names = dict(enumerate(index.borrowed.names if index.borrowed else ()))
    classes = np.array([_class_name(box.label, names) for box in kept], np.str_)
    frames = sizes[rows].astype(np.float64)
    return Boxes(table, labelled, np.array(rows, np.intp), classes, corners, frames, account)


def _class_name(label: str | int, names: dict[int, str]) -> str:
    return label if isinstance(label, str) else names.get(label, f"class {label}")


def _labels_of(image: str, index: LabelIndex, counts: Counter[str]) -> Labels:
    place, key = index.images.get(image, (None, ""))
    if place and key in place.entries:
        return place.entries[key]()
    if place and place.format == "YOLO":
        counts["backgrounds"] += 1
        return Labels([], relative=True)
    raise UnreadableImage("no labels")


def _frame_of(labels: Labels, width: int, height: int) -> tuple[float, float]:
    """The size that the boxes were drawn at. Images are often resized afterwards, and sizes are often just wrong."""
    if labels.relative:
        return 1, 1
    stated, boxes = labels.size or (width, height), [box for box in labels.boxes if isinstance(box, Box)]

    def holds_all(across: float, down: float) -> bool:
        return all(box.right <= across + 1 and box.bottom <= down + 1 for box in boxes)

    return (width, height) if holds_all(width, height) and not holds_all(*stated) else stated


def _checked(boxes: Sequence[Box | str], across: float, down: float, width: int, height: int) -> Iterator[Box | str]:
    """Scaled, and cut at the image's edge."""
    seen = set()
    for box in boxes:
        if isinstance(box, str):
            yield box
            continue
        left, top, right, bottom = box.left * across, box.top * down, box.right * across, box.bottom * down
        cut = Box(box.label, max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        if str(box.label).lower() == "dontcare":
            yield CROWD
        elif not (math.isfinite(left + top + right + bottom) and _has_area(left, top, right, bottom)):
            yield "no area"
        elif not _has_area(*cut[1:]):
            yield OUTSIDE
        else:
            yield "repeated" if box in seen else cut
            seen.add(box)


def _has_area(left: float, top: float, right: float, bottom: float) -> bool:
    return round(right) > round(left) and round(bottom) > round(top)
