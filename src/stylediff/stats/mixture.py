"""Fits two normal components of one width to a sample, by expectation maximisation on its histogram."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats

_BINS, _STEPS = 48, 15
_SMALLEST_COMPONENT = 8


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each sample: the components' means and width, and the `cut` past which the high one is the likelier."""

    low: Floats
    high: Floats
    width: Floats
    cut: Floats

    @property
    def separation(self) -> Floats:
        """Past about 4 there are two clear clusters. A single bell curve gives 2 or less."""
        return (self.high - self.low) / self.width

    def posterior(self, values: Floats) -> Floats:
        """Each value's chance of being from the high component."""
        chances: Floats = 0.5 + 0.5 * np.tanh((values - self.cut) * (self.separation / self.width / 2))
        return chances


def fit_mixture(ordered: Floats) -> Mixture:
    """To each sorted row. It starts halfway between the bulk and the top few, to find a rare high component too."""
    count, least = ordered.shape[1], ordered[:, :1]
    step = (ordered[:, -1:] - least) / _BINS + 1e-6
    bins = ((ordered - least) / step).astype(np.intp).clip(max=_BINS - 1) + _BINS * np.arange(len(ordered))[:, None]
    mass = np.bincount(bins.ravel(), minlength=_BINS * len(ordered)).reshape(-1, _BINS) / count
    centres = least + step * (np.arange(_BINS) + 0.5)

    def total(terms: Floats) -> Floats:
        return np.asarray((mass * terms).sum(axis=1, keepdims=True))

    start = (ordered[:, [count // 5]] + ordered[:, -_SMALLEST_COMPONENT:].mean(axis=1, keepdims=True)) / 2
    in_high = (centres > start).astype(np.float64)
    for _ in range(_STEPS):
        share = total(in_high).clip(1e-9, 1 - 1e-9)
        low, high = total((1 - in_high) * centres) / (1 - share), total(in_high * centres) / share
        high = np.maximum(high, low + step)
        variance = total((1 - in_high) * (centres - low) ** 2 + in_high * (centres - high) ** 2) + step**2 / 12
        cut = (low + high) / 2 - np.log(share / (1 - share)) * variance / (high - low)
        mixture = Mixture(low, high, np.sqrt(variance), cut)
        in_high = mixture.posterior(centres)
    return Mixture(*(np.asarray(part[:, 0], np.float32) for part in vars(mixture).values()))
