"""The windows of some images of embedded sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from stylediff.base.arrays import Indices
from stylediff.embedding.batch import cached_entry
from stylediff.embedding.cache import open_cache
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.protocol import WindowEncoder


@dataclass(frozen=True, eq=False)
class Windows:
    """The `records` of encoders/windows.py, for those of the images asked for that could be `read`."""

    read: Indices
    records: NDArray[Any]


def windows_of(
    sets: Sequence[Embedding], rows: Sequence[Indices], encoder: WindowEncoder, threads: int | None
) -> list[Windows]:
    tables = [images.table.take(chosen).renumbered() for images, chosen in zip(sets, rows, strict=True)]
    embedded = embed_tables(tables, encoder, EmbedOptions(threads=threads, activity="Examining"))
    return [Windows(each.indices, each.vectors.view(encoder.record)[:, 0]) for each in embedded]


def count_new(sets: Sequence[Embedding], rows: Sequence[Indices], encoder: WindowEncoder) -> int:
    """How many of these images the cache does not know by their path."""
    with open_cache(encoder.spec.key) as cache:
        items = (images.table.item(row) for images, chosen in zip(sets, rows, strict=True) for row in chosen)
        return sum(cached_entry(item, cache) is None for item in items)
