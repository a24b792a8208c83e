"""Precision, recall, density and coverage. Each point has a ball that reaches its k-th neighbour in its own set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.stats.neighbours import squared_lengths

_ROWS_PER_TILE = 2_048
# In few dimensions neighbours are so close that float32 would lose their distance.
_WIDEST_IN_FLOAT64 = 128
# A copy of the k-th neighbour lies on the ball, which is open. Rounding must not decide that.
_JUST_INSIDE = 1 - 4e-6


@dataclass(frozen=True, eq=False)
class Overlap:
    """An image's `remoteness` is its distance to the other set over its own ball's radius: above 1, it is uncovered."""

    precision: float
    recall: float
    density: float
    coverage: float
    real_remoteness: Floats


def overlap(real: Floats, generated: Floats, k: int) -> Overlap:
    centre = centre_of(real)
    real_radii, generated_radii = (_squared_radii(side, k, centre) * _JUST_INSIDE for side in (real, generated))
    balls_around, recalled = np.zeros(len(generated), np.intp), np.zeros(len(real), bool)
    closest = np.full(len(real), np.inf)
    for rows, columns, distances in distance_tiles(real, generated, centre, upper=False):
        closest[rows] = np.minimum(closest[rows], distances.min(axis=1))
        balls_around[columns] += (distances < real_radii[rows, None]).sum(axis=0, dtype=np.uint16)
        recalled[rows] |= (distances < generated_radii[columns]).any(axis=1)
    return Overlap(
        precision=float(np.mean(balls_around > 0)),
        recall=float(recalled.mean()),
        density=float(balls_around.mean() / k),
        coverage=float(np.mean(closest < real_radii)),
        real_remoteness=np.sqrt(closest.clip(0) / (real_radii.clip(0) + 0.1 * real_radii.mean() + 1e-30)),
    )


def centre_of(points: Floats) -> Floats:
    """In the precision that their distances need."""
    centre: Floats = points[:: -(-len(points) // 1_000)].mean(axis=0, dtype=np.float64)
    return centre.astype(np.float64 if points.shape[1] <= _WIDEST_IN_FLOAT64 else np.float32)


def distance_tiles(x: Floats, y: Floats, centre: Floats, upper: bool) -> Iterator[tuple[slice, slice, Floats]]:
    """Squared distances. Only a tile is ever centred, so neither set is copied."""

    def extended(points: Floats, factor: int, length_at: int) -> Floats:
        # Two more columns make one product give |x|^2 - 2 x.y + |y|^2.
        result = np.ones((len(points), len(centre) + 2), centre.dtype)
        centred = np.subtract(points, centre, out=result[:, :-2])
        result[:, length_at] = squared_lengths(centred)
        if factor != 1:
            centred *= factor
        return result

    for rows in blocks(len(x), _ROWS_PER_TILE):
        left = extended(x[rows], -2, -1)
        for columns in blocks(len(y), _ROWS_PER_TILE):
            if not upper or columns.start >= rows.start:
                yield rows, columns, left @ extended(y[columns], 1, -2).T


def _squared_radii(points: Floats, k: int, centre: Floats) -> Floats:
    nearest = np.full((len(points), k), np.inf, centre.dtype)
    for rows, columns, distances in distance_tiles(points, points, centre, upper=True):
        if rows == columns:
            np.fill_diagonal(distances, np.inf)
        else:
            nearest[columns] = _smallest(nearest[columns], distances.T)
        nearest[rows] = _smallest(nearest[rows], distances)
    return nearest[:, -1]


def _smallest(known: Floats, distances: Floats) -> Floats:
    """Each row's k smallest of both, in order."""
    count, k = known.shape
    if np.isinf(known[:, -1]).any():
        return np.sort(np.partition(np.hstack([known, distances]), k - 1, axis=1)[:, :k])
    # Few values beat the known ones, and finding those is far quicker than partitioning.
    closer = distances < known[:, -1:]
    if closer.flags.c_contiguous:
        rows, columns = np.divmod(np.flatnonzero(closer), closer.shape[1])
    else:
        columns, rows = np.divmod(np.flatnonzero(closer.T), count)
    owners = np.concatenate([np.arange(count).repeat(k), rows])
    values = np.concatenate([known.ravel(), distances[rows, columns]])
    order = np.lexsort([values, owners])
    smallest: Floats = values[order][np.searchsorted(owners[order], np.arange(count))[:, None] + np.arange(k)]
    return smallest
