"""A Python sequence of paths or images, or a dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.data.entries import item_at
from stylediff.data.items import Item, Table
from stylediff.data.media import DatasetItem


def accepts(source: Any) -> bool:
    return not isinstance(source, str)


def read(source: Any, name: str) -> Table:
    of_paths = isinstance(source, Sequence) and len(source) and isinstance(source[0], str | os.PathLike)
    plain = of_paths or (hasattr(source, "dtype") and source.ndim == 1) or isinstance(source, list | tuple)
    if hasattr(source, "__getitem__") and hasattr(source, "__len__") and not plain:
        if isinstance(source, Mapping):
            raise StyleDiffError(f"The source is a mapping. Give one of its parts: {list(source)[:5]}.")
        items = [Item(DatasetItem(source, index)) for index in range(len(source))]
    elif isinstance(source, Iterable):
        entries = list(source)
        items = [_item(entries, index) for index in range(len(entries))]
    else:
        raise StyleDiffError("A source must be a path, a matrix of vectors, or a sequence or dataset of images.")
    if not items:
        raise StyleDiffError("The sequence has no images. Give at least one path or image.")
    return Table.of(name, items)


def _item(entries: list[Any], index: int) -> Item:
    entry = entries[index]
    if isinstance(entry, str | os.PathLike):
        return item_at(os.fspath(entry))
    return Item(entry if isinstance(entry, Image.Image) else DatasetItem(entries, index))
