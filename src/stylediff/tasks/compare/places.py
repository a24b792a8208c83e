"""Where in the frame a finding is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.data.items import Region
from stylediff.embedding.embedded import Embedding
from stylediff.search.patterns import SMALLEST_MODE
from stylediff.tasks.compare.results import Example, Examples

_ROWS, _COLUMNS = ("top", "", "bottom"), ("left", "", "right")
# A thing keeps to a place if this part of its regions lie within a third of the frame each way.
_MOST = 0.8


def place_of(regions: Floats) -> str | None:
    """Such as "top left", "bottom" or "centre". The `regions` are fractions of their frames."""
    if len(regions) < SMALLEST_MODE:
        return None
    centres = (regions[:, :2] + regions[:, 2:]) / 2
    middle = np.median(centres, axis=0)
    near, (column, row) = np.abs(centres - middle) <= 1 / 6, (3 * middle).astype(int)
    if near.all(axis=1).mean() >= _MOST:
        return f"{_ROWS[row]} {_COLUMNS[column]}".strip() or "centre"
    # A bonnet lies all along one edge.
    edges = zip(near.mean(axis=0), (_COLUMNS[column], _ROWS[row]), strict=True)
    return next((name for share, name in edges if name and share >= _MOST), None)


def outlined(examples: Examples, regions: Mapping[tuple[bool, int], Floats], sets: Sequence[Embedding]) -> Examples:
    """`regions` are by whether an image is of B, and its row."""

    def with_region(example: Example) -> Example:
        in_b = example.side == "b"
        if (region := regions.get((in_b, example.row))) is None or (properties := sets[in_b].properties) is None:
            return example
        size = properties[["width", "height"]][example.row].item()
        left, top, right, bottom = np.rint(region.astype(float) * (size * 2)).astype(int).tolist()
        return replace(example, box=Region(left, top, right - left, bottom - top), outlined=True)

    return Examples(**{name: tuple(map(with_region, row)) for name, row in vars(examples).items()})
