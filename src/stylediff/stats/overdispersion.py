"""Counts that vary between batches by more than sampling explains: Williams's (1982) quasi-binomial model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats

# With fewer hits than this, a column cannot show how much it varies.
_FEWEST_HITS = 5
# What the other columns are worth, in batches. benchmarks/monitor.py
_LENT_FREEDOM = 7
# A class's excess variance over the average column's, and a share that counts as a class. benchmarks/monitor.py
_MIX_EXCESS, _IN_THE_MIX = 3, 0.02
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums over some batches. `hits` are [levels, features], from the rarest level to the commonest."""

    hits: Any = 0.0
    squared_hits: Any = 0.0
    trials: float = 0.0
    squared_trials: float = 0.0
    batches: int = 0

    @classmethod
    def of(cls, hits: Floats, trials: int) -> "Tally":
        hits = np.asarray(hits, np.float32)
        return cls(hits, hits * hits / max(trials, 1), trials, trials**2, int(trials > 0))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.hits / max(self.trials, 1))

    def effective_trials(self, correlation: Floats) -> Floats:
        """As many independent trials would give the shares as exactly."""
        return self.trials / (1 + correlation * (self.squared_trials / max(self.trials, 1) - 1))


@dataclass(frozen=True, eq=False)
class Dispersion:
    """The correlation between two trials of one batch, and the degrees of freedom with which it is known."""

    correlation: Floats
    freedom: Floats


def dispersion_of(tally: Tally) -> Dispersion:
    """By Pearson's statistic. A few batches say little about one column, so those of a level lend each other strength.

    A column with too few hits takes the value of its feature's next level.
    """
    shares, freedom = tally.shares, tally.batches - 1
    size = (tally.trials - tally.squared_trials / max(tally.trials, 1)) / max(freedom, 1)
    excess, known = np.zeros_like(shares), np.full_like(shares, 1e6)
    if size <= 1:
        return Dispersion(excess, known)
    ratios = (tally.squared_hits - tally.hits * shares) / (shares * (1 - shares) * freedom + _TINY)
    measurable = np.minimum(tally.hits, tally.trials - tally.hits) >= _FEWEST_HITS
    for level in reversed(range(len(shares))):
        if level + 1 < len(shares):
            excess[level], known[level] = excess[level + 1], known[level + 1]
        if (columns := measurable[level]).any():
            moderated, moderated_freedom = _moderated(ratios[level, columns], freedom)
            excess[level, columns], known[level, columns] = (moderated - 1).clip(0), moderated_freedom
    # When the mix of classes varies, the few columns that follow one class vary far more than the rest, and a short
    # baseline misses that unless it is strong. What the batches hardly had is no part of the mix.
    mix = float(excess[-1].mean()) * (shares.size > 1)
    excess = np.maximum(excess, _MIX_EXCESS * mix / (1 + mix) * np.sqrt((shares / _IN_THE_MIX).clip(max=1)))
    # The columns saw the same few batches, so together they too are unsure of the excess: Satterthwaite's rule.
    known = np.minimum(known, (freedom + _LENT_FREEDOM) * np.square(1 + 1 / (excess + 1e-3)))
    return Dispersion((excess / (size - 1)).clip(max=1), known)


def _moderated(ratios: Floats, freedom: int) -> tuple[Floats, Floats | float]:
    """Smyth's (2004) empirical Bayes estimate of many variances, with the prior fitted by its moments."""
    mean = float(ratios.mean())
    spread = float(np.square(ratios).mean()) / (mean**2 + _TINY) / (1 + 2 / freedom) - 1
    prior_freedom = 4 + 2 / max(spread, 1e-3)
    return (mean * (prior_freedom - 2) + ratios * freedom) / (prior_freedom + freedom), prior_freedom + freedom


def log_likelihood(shares: Floats, chances: Floats) -> Floats:
    """For each trial, of these shares of hits."""
    return np.asarray(shares * np.log(chances + _TINY) + (1 - shares) * np.log(1 - chances + _TINY))


def change_evidence(before: Tally, since: Tally, dispersion: Dispersion) -> Floats:
    """The log likelihood ratio that each share changed, with Student's tail for a dispersion that is estimated."""
    first, second = (tally.effective_trials(dispersion.correlation) for tally in (before, since))
    old, new = before.shares, since.shares
    pooled = (first * old + second * new) / (first + second)
    ratio = first * log_likelihood(old, old) + second * log_likelihood(new, new)
    ratio -= (first + second) * log_likelihood(pooled, pooled)
    return np.asarray(dispersion.freedom / 2 * np.log1p(2 * ratio.clip(0) / dispersion.freedom))
