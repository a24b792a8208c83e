"""What the search explains, and which rows count as one observation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.clusters import averager


@dataclass(frozen=True, eq=False)
class Design:
    """Each row's `target` is its side or a number. A unit is the rows of one group on one side."""

    target: Mask | Floats
    groups: Indices

    @property
    def two_sided(self) -> bool:
        return bool(self.target.dtype == bool)

    @cached_property
    def units(self) -> Indices:
        """Numbered by first row, so that with no groups unit i is row i."""
        cells = 2 * self.groups + self.target if self.two_sided else self.groups
        _, first, inverse = np.unique(cells, return_index=True, return_inverse=True)
        return first.argsort().argsort()[inverse]

    @cached_property
    def unit_sizes(self) -> Indices:
        return np.bincount(self.units)

    @cached_property
    def unit_target(self) -> Any:
        means = np.bincount(self.units, self.target) / self.unit_sizes
        return means > 0 if self.two_sided else means

    @cached_property
    def unit_counts(self) -> tuple[int, int]:
        """On each of two sides."""
        return int((~self.unit_target).sum()), int(self.unit_target.sum())

    @cached_property
    def _averager(self) -> Any:
        return averager(self.units)

    def by_unit(self, values: Floats) -> Floats:
        """The mean of each unit's rows."""
        means: Floats = values if len(self.unit_sizes) == len(self.units) else self._averager @ values
        return means
