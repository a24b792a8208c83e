"""What a table adds to a comparison: a number to explain, a column to hold fixed, and columns to search."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.features.variables import Variable

EMPTY = "(empty)"


@dataclass(frozen=True, eq=False)
class Outcome:
    """A number for each image. If it measures `errors`, the `worse` end is the failures'; otherwise it is the high one.

    A rate is 1 on side B and 0 on side A, and has the name of its failures in `rate_of`.
    """

    name: str
    numbers: Floats
    worse: int = 1
    errors: bool = False
    rate_of: str | None = None
    is_time: bool = False

    @cached_property
    def tamed(self) -> Floats:
        """Winsorised, so that a few wild values cannot drown the rest. Ranks would drown the failures instead."""
        return self.numbers.clip(*np.quantile(np.unique(self.numbers), [0.01, 0.99], method="nearest"))

    @cached_property
    def shortfall(self) -> Floats:
        """Each image's error: how far it is from 0, or for a score from 1, or else from the best there is."""
        best = min(0, self.numbers.min()) if self.worse > 0 else max(1, self.numbers.max())
        return np.abs(self.numbers - best)


@dataclass(frozen=True, eq=False)
class Conditions:
    """Each has a value for every image of A, and then of B. Where a set is several `parts` of a source, those."""

    outcome: Outcome | None = None
    within: Variable | None = None
    columns: tuple[Variable, ...] = ()
    parts: Variable | None = None

    def take(self, rows: Indices) -> "Conditions":
        outcome = self.outcome and replace(self.outcome, numbers=self.outcome.numbers[rows])
        within, parts = (each and each.take(rows) for each in (self.within, self.parts))
        return Conditions(outcome, within, tuple(each.take(rows) for each in self.columns), parts)

    @cached_property
    def strata(self) -> Indices | None:
        """Numbered from 1. Images with no value are a stratum too."""
        return None if self.within is None else self.within.codes + 1

    def stratum_name(self, stratum: int) -> str | None:
        if not stratum or self.within is None:
            return None
        return str(self.within.labels[np.asarray(self.strata == stratum).argmax()]) or EMPTY


NO_CONDITIONS = Conditions()
