"""The annotated objects of embedded sets, with one name for each class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations.boxes import Boxes, read_boxes
from stylediff.data.annotations.index import LabelIndex
from stylediff.data.items import Item, Table
from stylediff.embedding.embedded import Embedding
from stylediff.tasks.compare.results import Example, Examples


@dataclass(frozen=True, eq=False)
class _LazyCrops(Sequence[Item]):
    """Of a class's thousands of boxes, a finding shows only a few."""

    boxes: Boxes
    chosen: Indices

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, row: Any) -> Any:
        return self.boxes.crop(self.chosen[row])


@dataclass(frozen=True, eq=False)
class Objects:
    """Of one set. `codes` has each box's place in `classes`, which all sets share, commonest first."""

    boxes: Boxes
    classes: list[str]
    codes: Indices

    def crops(self, chosen: Indices) -> Table:
        """Its positions are the numbers of the boxes."""
        return Table(self.boxes.table.name, _LazyCrops(self.boxes, chosen), chosen)


@dataclass(frozen=True, eq=False)
class Grouped(Objects):
    """`groups` has each image's group, or -1 for an image that is not searched."""

    groups: Indices

    @property
    def box_groups(self) -> Indices:
        return self.groups[self.boxes.rows]

    def searched(self, *codes: int) -> Indices:
        """The boxes of these classes."""
        chosen = np.flatnonzero(np.isin(self.codes, codes))
        return chosen[self.groups[self.boxes.rows[chosen]] >= 0]

    def group_counts(self) -> Indices:
        """For each class, how many groups have it."""
        pairs = np.unique(np.stack([self.codes, self.box_groups])[:, self.box_groups >= 0], axis=1)
        return np.bincount(pairs[0], minlength=len(self.classes))


def objects_of(sets: Sequence[Embedding], indexes: Sequence[LabelIndex]) -> list[Objects]:
    """Names that differ only in case are one class, spelt as the first set does."""
    sides = list(map(_boxes, sets, indexes))
    spelling, counts = dict[str, str](), Counter[str]()
    for boxes in sides:
        for name, count in Counter(boxes.classes.tolist()).items():
            counts[spelling.setdefault(name.casefold(), name)] += count
    classes = [name for name, _ in counts.most_common()]
    codes = {name.casefold(): code for code, name in enumerate(classes)}
    return [
        Objects(boxes, classes, np.array([codes[name.casefold()] for name in boxes.classes.tolist()], np.intp))
        for boxes in sides
    ]


def in_images(examples: Examples, crops: Sequence[Table], sides: Sequence[Objects], outlined: bool = False) -> Examples:
    """From rows of the two tables of crops to rows of the sets' own."""

    def placed(example: Example) -> Example:
        table, boxes = crops[example.side == "b"], sides[example.side == "b"].boxes
        row = int(boxes.rows[table.positions[example.row]])
        return replace(example, row=row, box=table.item(example.row).region, outlined=outlined)

    return Examples(**{name: tuple(map(placed, row)) for name, row in vars(examples).items()})


def _boxes(images: Embedding, index: LabelIndex) -> Boxes:
    if images.properties is None:
        raise StyleDiffError(f"{images.name} does not hold the sizes of its images. Give the images themselves.")
    sizes = np.column_stack([images.properties["width"], images.properties["height"]])
    boxes = read_boxes(index, images.table, sizes)
    if not boxes.labelled.any():
        first = boxes.account.without_labels[0]
        raise StyleDiffError(
            f"No image of {images.name} has labels to use. The first is {first.image}: {first.reason}."
        )
    return boxes
