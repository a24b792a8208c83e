"""Several embedded sets as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylediff.data.items import Column
from stylediff.embedding.embedded import Embedding


def joined(parts: Sequence[Embedding]) -> Embedding:
    """One set of all their images, with the first one's name and columns. One encoder must have made them all."""
    first, tables = parts[0], [part.table for part in parts]
    items = None if first.table.items is None else [item for table in tables for item in table.items or ()]
    blanks = [""] * sum(map(len, parts[1:]))
    columns = {
        name: replace(Column.of([*column.cells.tolist(), *blanks], column.kind), intrinsic=column.intrinsic)
        for name, column in first.columns.items()
    }
    positions = np.concatenate([first.indices, first.indices.max() + 1 + np.arange(len(blanks))])
    measured = [part.properties for part in parts if part.properties is not None]
    return replace(
        first,
        table=replace(first.table, items=items, positions=positions, columns=columns),
        vectors=np.concatenate([part.vectors for part in parts]),
        properties=np.concatenate(measured) if len(measured) == len(parts) else None,
        skipped=tuple(each for part in parts for each in part.skipped),
    )
