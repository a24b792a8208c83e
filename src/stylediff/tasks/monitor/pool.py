"""Images of several batches as one set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.data.items import Column, Table
from stylediff.embedding.embedded import Embedding, Skipped


@dataclass(frozen=True, eq=False)
class Pool:
    """`batches` has each image's place in the history."""

    images: Embedding
    batches: Indices

    @classmethod
    def of(cls, sets: Sequence[Embedding], first: int) -> "Pool":
        return cls(joined(sets), np.repeat(first + np.arange(len(sets)), list(map(len, sets))))

    def __len__(self) -> int:
        return len(self.batches)


def joined(sets: Sequence[Embedding]) -> Embedding:
    """With the items, columns and properties that all of them have, and without what they skipped."""
    sets = [each for each in sets if len(each)] or sets[:1]
    first, tables = sets[0], [each.table for each in sets]
    items = [item for table in tables for item in table.items or ()]
    shared = {name: [table.columns.get(name) for table in tables] for name in first.columns}
    columns = {
        name: _joined(found) for name, each in shared.items() if len(found := list(filter(None, each))) == len(sets)
    }
    positions = np.concatenate([table.positions for table in tables])
    properties = [each.properties for each in sets if each.properties is not None]
    return Embedding(
        Table(first.name, items if len(items) == len(positions) else None, positions, columns),
        np.concatenate([each.vectors for each in sets]),
        np.concatenate(properties) if len(properties) == len(sets) else None,
        encoder=first.encoder,
        probe=first.probe,
    )


def no_images(name: str, skipped: tuple[Skipped, ...] = ()) -> Embedding:
    return Embedding(Table.of(name, []), np.empty((0, 1), np.float32), skipped=skipped)


def _joined(columns: Sequence[Column]) -> Column:
    return Column.of([cell for column in columns for cell in column.cells.tolist()], intrinsic=columns[0].intrinsic)
