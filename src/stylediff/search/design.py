"""What the search explains, which rows count as one observation, and what is held fixed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.clusters import averager

ALL_STRATA = 0
# A stratum is also searched alone if it has this many units on each side, and is among the largest.
_FEWEST_IN_STRATUM, _MOST_STRATA = 8, 20


@dataclass(frozen=True, eq=False)
class Design:
    """Each row's `target` is its side or a number. A unit is the rows of one group on one side.

    With `strata`, numbered from 1, rows are compared only with their own stratum's; with a `focus`, only in that one.
    """

    target: Mask | Floats
    groups: Indices
    strata: Indices | None = None
    focus: int = ALL_STRATA

    def only(self, stratum: int) -> "Design":
        return self if stratum == self.focus else replace(self, focus=stratum)

    @property
    def two_sided(self) -> bool:
        return bool(self.target.dtype == bool)

    @property
    def is_plain(self) -> bool:
        return self.two_sided and self.strata is None

    @cached_property
    def high(self) -> Mask:
        """The rows of side B, or those whose number is above its stratum's mean."""
        if self.two_sided:
            return np.asarray(self.target, bool)
        return np.asarray(_centred(self.target, self.strata) > 1e-9 * self.target.std())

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
    def unit_strata(self) -> Indices:
        """Of each unit's first row."""
        first = np.unique(self.units, return_index=True)[1]
        return np.ones_like(first) if self.strata is None else self.strata[first]

    @cached_property
    def blocks(self) -> Indices:
        """The units of one block are exchangeable. A large group's mean number varies less than a small one's."""
        sizes = 0 if self.two_sided else np.log2(self.unit_sizes).astype(np.intp)
        return np.unique(64 * self.unit_strata + sizes, return_inverse=True)[1]

    @cached_property
    def contrast(self) -> Floats:
        """The units' target less its block's mean, in steps from the typical low unit to the typical high one."""
        if self.two_sided:
            return _centred(self.unit_target, self.blocks)
        centred = _centred(self.held(self.target) if self.strata is not None else self.unit_target, self.blocks)
        if not (high := centred > 1e-6 * self.target.std()).any() or not np.ptp(self.target):
            return np.zeros(len(centred))
        return np.asarray(centred / (centred[high].mean() - centred[~high].mean()))

    @cached_property
    def unit_counts(self) -> tuple[int, int]:
        """On the low and on the high side, of those that have anything to be compared with."""
        if self.is_plain:
            return int((~self.unit_target).sum()), int(self.unit_target.sum())
        return int((self.contrast < -1e-6).sum()), int((self.contrast > 1e-6).sum())

    @cached_property
    def large_strata(self) -> list[int]:
        """Those worth searching alone, if there are several."""
        sides = (self.contrast < -1e-6, self.contrast > 1e-6)
        sizes = np.minimum(*(np.bincount(self.unit_strata, side) for side in sides))
        largest = np.argsort(-sizes, kind="stable")[:_MOST_STRATA]
        return largest[sizes[largest] >= _FEWEST_IN_STRATUM].tolist() if np.count_nonzero(sizes) > 1 else []

    @cached_property
    def weights(self) -> Floats:
        """Overlap weights (Li et al. 2018), which give both sides one mix of strata. A side's sum is its worth."""
        if self.strata is None:
            return np.ones(len(self.target))
        weights = np.abs(_centred(self.high, self.strata)) * (self.strata == self.focus if self.focus else 1)
        sums, squares = (np.bincount(self.high, each, 2)[self.high.astype(np.intp)] for each in (weights, weights**2))
        return np.asarray(weights * sums / (squares + 1e-30))

    @cached_property
    def balanced(self) -> tuple[Indices, Indices]:
        """Each side's rows, repeated in proportion to their weights."""

        def drawn(rows: Indices) -> Indices:
            steps = (np.arange(4 * len(rows)) + 0.5) / (4 * len(rows))
            totals = self.weights[rows].cumsum()
            return np.asarray(rows[np.searchsorted(totals, steps * totals[-1])])

        low, high = np.flatnonzero(~self.high), np.flatnonzero(self.high)
        return (low, high) if self.strata is None else (drawn(low), drawn(high))

    @cached_property
    def _averager(self) -> Any:
        return averager(self.units)

    @cached_property
    def _stratum_averager(self) -> Any:
        """Each unit counts once."""
        assert self.strata is not None
        weighted = averager(self.strata).multiply(1 / self.unit_sizes[self.units])
        return weighted.multiply(1 / weighted.sum(axis=1)[:, None].clip(1e-30)).tocsr().astype(np.float32)

    def by_unit(self, values: Floats) -> Floats:
        """The mean of each unit's rows."""
        means: Floats = values if len(self.unit_sizes) == len(self.units) else self._averager @ values
        return means

    def levelled(self, values: Any) -> Floats:
        """Each row less its stratum's mean, if there are strata."""
        rows: Floats = values if self.strata is None else values - (self._stratum_averager @ values)[self.strata]
        return rows

    def held(self, values: Any) -> Floats:
        """By unit, with the strata held fixed."""
        return self.by_unit(self.levelled(values))

    def in_stratum(self, stratum: int | Indices) -> Mask:
        """[units, strata asked for]"""
        return np.asarray((self.unit_strata[:, None] == stratum) | (np.asarray(stratum) == ALL_STRATA))


def _centred(values: Floats | Mask, labels: Indices | None) -> Floats:
    if labels is None:
        return np.asarray(values - values.mean())
    return np.asarray(values - (np.bincount(labels, values) / np.bincount(labels).clip(1))[labels])
