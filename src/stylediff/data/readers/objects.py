"""A Python sequence of paths or images, a dataset, or a stream of samples or batches."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.data.batches import samples_in
from stylediff.data.entries import item_at
from stylediff.data.items import Item, Table
from stylediff.data.media import DatasetItem
from stylediff.data.stream import Stream


def accepts(source: Any) -> bool:
    return not isinstance(source, str)


def read(source: Any, name: str) -> Table:
    if isinstance(source, Mapping):
        raise StyleDiffError(f"The source is a mapping. Give one of its parts: {list(source)[:5]}.")
    source = source.to_pylist() if hasattr(source, "to_pylist") else source
    of_paths = isinstance(source, Sequence) and len(source) and isinstance(source[0], str | os.PathLike)
    if (
        of_paths
        or isinstance(source, list | tuple)
        or (len(getattr(source, "shape", ())) == 1 and hasattr(source, "dtype"))
    ):
        items = items_of(list(_samples(source)))
    elif _is_indexed(source):
        items = [Item(DatasetItem(source, index)) for index in range(len(source))]
    elif isinstance(source, Iterable):
        items = list(map(Stream().add, _samples(source)))
    else:
        raise StyleDiffError("A source must be a path, a matrix of vectors, or a sequence or dataset of images.")
    if not items:
        raise StyleDiffError("The sequence has no images. Give at least one path or image.")
    return Table.of(name, items)


def items_of(entries: Sequence[Any]) -> list[Item]:
    return [
        item_at(os.fspath(entry))
        if isinstance(entry, str | os.PathLike)
        else Item(entry if isinstance(entry, Image.Image) else DatasetItem(entries, index))
        for index, entry in enumerate(entries)
    ]


def _is_indexed(source: Any) -> bool:
    """torch's IterableDataset inherits a `__getitem__` that only raises."""
    streams = any(kind.__name__ == "IterableDataset" for kind in type(source).__mro__)
    return hasattr(source, "__getitem__") and hasattr(source, "__len__") and not streams


def _samples(source: Iterable[Any]) -> Iterator[Any]:
    batched = getattr(source, "batch_sampler", None) is not None
    for entry in source:
        samples = [entry] if isinstance(entry, str | os.PathLike) else samples_in(entry, batched)
        # A last batch of three grey images would pass for one in colour.
        batched |= len(samples) > 1 and getattr(samples[0], "ndim", 0) == 2
        yield from samples
