"""The order of the images to embed: random and alternating sides, so that any start is a sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylediff.base.arrays import Indices, Mask
from stylediff.data.parts import split_part
from stylediff.embedding.collect import Collector


class Jobs(NamedTuple):
    """For each image: its side, its row and its turn there, and whether it is a part of a file."""

    owners: Indices
    rows: Indices
    turns: Indices
    is_part: Mask

    @classmethod
    def of(cls, sides: Sequence[Collector], end: int, passes: Sequence[int]) -> "Jobs":
        """The missing images before the turn `end`.

        A clip or a Parquet file is quick to read only in its own order, so it is read in `passes`, which start at
        those turns.
        """
        missing = [side.missing_turns(end) for side in sides]
        turns, owners = np.concatenate(missing), np.repeat(range(len(sides)), list(map(len, missing)))
        rows = [side.order[each] for side, each in zip(sides, missing, strict=True)]
        is_part = np.concatenate([are_parts(*each) for each in zip(sides, rows, strict=True)])
        starts = np.array([0, *passes])[np.searchsorted(passes, turns, "right")]
        jobs = cls(owners, np.concatenate(rows), turns, is_part)
        return jobs.take(np.lexsort((jobs.rows, owners, np.where(is_part, starts, turns))))

    def take(self, which: Indices | slice) -> "Jobs":
        return Jobs(self.owners[which], self.rows[which], self.turns[which], self.is_part[which])


def are_parts(side: Collector, rows: Indices) -> Mask:
    return np.array([bool(split_part(side.table.file_of(row) or "")) for row in rows.tolist()], bool)
