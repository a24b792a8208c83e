"""A set of images seen at another size."""

from dataclasses import dataclass, replace

from PIL import Image

from stylediff.data.decode import decode_item
from stylediff.data.items import Table
from stylediff.data.media import DatasetItem


@dataclass(frozen=True, eq=False)
class _Resized:
    table: Table
    size: tuple[int, int]

    def __getitem__(self, row: int) -> Image.Image:
        return decode_item(self.table.item(row)).pixels.resize(self.size, Image.Resampling.BICUBIC)


def resized(table: Table, size: tuple[int, int]) -> Table:
    """Stretched to this width and height as they are read. They keep their names."""
    images = _Resized(table, size)
    items = [
        replace(item, media=DatasetItem(images, row, item.name), region=None, digest=0)
        for row, item in enumerate(table.items or ())
    ]
    return replace(table, items=items)
