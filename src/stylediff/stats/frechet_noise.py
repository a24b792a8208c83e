"""How much of a Fréchet distance is due to the sets being finite."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.stats.frechet import Gaussian, Moments, between

LEAST_IMAGES = 32

Rows = tuple[Indices, Indices]
"""Of x and of y."""


@dataclass(frozen=True)
class Noise:
    """`floor` is what two samples of one distribution give at these sizes. `limit` is the distance extrapolated to
    infinite samples, and `low` and `high` are a 95% interval for it."""

    floor: float
    limit: float
    low: float
    high: float


def frechet_noise(x: Floats, y: Floats, distance: float, error: float) -> Noise:
    """`error` is the distance's standard error."""
    random, floor = np.random.default_rng(1), noise_floor(x, y)
    halves = [
        rows
        for _ in range(draws_for(x, y))
        for rows in zip(*(np.array_split(random.permutation(len(side)), 2) for side in (x, y)), strict=True)
    ]
    halved = float(np.mean([_distance(x, y, rows) for rows in halves]))
    # Halving the sets doubles the bias if they are large, and raises it less if not. The floor shows by how much.
    halved_floor = float(np.mean([_shuffled(x, y, rows, random) for rows in halves]))
    growth = np.clip(halved_floor / floor, 1.2, 2) if floor else 2
    limit = distance - (halved - distance) / float(growth - 1)
    # Unlike sets have less bias than the floor, so the distance less the floor errs on the low side.
    low, high = sorted([limit, distance - floor])
    return Noise(floor, min(max(0.0, limit), distance), max(0.0, low - 1.96 * error), max(0.0, high) + 1.96 * error)


def noise_floor(x: Floats, y: Floats) -> float:
    random, rows = np.random.default_rng(0), (np.arange(len(x)), np.arange(len(y)))
    return float(np.mean([_shuffled(x, y, rows, random) for _ in range(draws_for(x, y))]))


def above_floor(x: Floats, y: Floats, rows: Rows, seed: int) -> float:
    """The distance between these rows, less one draw of their floor."""
    return _distance(x, y, rows) - _shuffled(x, y, rows, np.random.default_rng(seed))


def draws_for(x: Floats, y: Floats) -> int:
    """With few images or features one draw is noisy, and many are cheap."""
    count = len(x) + len(y)
    return int(np.clip(2e9 // (count * x.shape[1] * min(count, x.shape[1])), 1, 10))


def _distance(x: Floats, y: Floats, rows: Rows) -> float:
    return between(_fit([(x, rows[0])]), _fit([(y, rows[1])]))


def _shuffled(x: Floats, y: Floats, rows: Rows, random: np.random.Generator) -> float:
    sides = np.split(random.permutation(np.concatenate([rows[0], len(x) + rows[1]])), [len(rows[0])])
    return between(*(_fit([(x, side[side < len(x)]), (y, side[side >= len(x)] - len(x))]) for side in sides))


def _fit(parts: list[tuple[Floats, Indices]]) -> Gaussian:
    """To these rows of these sets together."""
    if sum(len(rows) for _, rows in parts) <= parts[0][0].shape[1]:
        return Gaussian.of_features(np.concatenate([features[rows] for features, rows in parts]))
    moments = Moments()
    for features, rows in parts:
        moments.add(features, np.sort(rows))
    return moments.gaussian()
