"""Whether generated images copy real ones more often than a held-out real sample would.

An image counts as a copy if its nearest real image is much nearer than its second nearest: Lowe's ratio test. Plain
distance would also count samples that are merely typical, as truncated ones are.
"""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask, blocks, random_rows
from stylediff.stats.duplicates import row_keys
from stylediff.stats.prdc import centre_of, distance_tiles
from stylediff.stats.proportions import excess_p_value

# The first is for identical images. The second is the usual one for memorisation; the others catch altered copies.
_LIMITS = 0.01, 1 / 3, 1 / 2, 2 / 3
_USUAL_LIMIT = _LIMITS[1]
# Below 5%, since held-out images match in mutual pairs, which Fisher's test takes for independent.
_LEVEL = 0.02
_MOST_HELD_OUT = 10_000
LEAST_REAL = 3


@dataclass(frozen=True, eq=False)
class Matches:
    """The generated `rows` whose ratio is below `limit`, closest first, and the real rows that they match."""

    rows: Indices
    originals: Indices
    ratios: Floats
    limit: float
    held_out_share: float
    p_value: float
    significant: bool


def match_copies(real: Floats, generated: Floats, held_out: Floats) -> Matches:
    """`held_out` is from `held_out_ratios`. The limit is that with the clearest excess, if any has one."""
    originals, ratios = _nearest_ratios(generated, real, _is_first(real))
    counts, expected = ((each[:, None] < _LIMITS).sum(axis=0) for each in (ratios, held_out))
    tests = zip(counts.tolist(), expected.tolist(), strict=True)
    p_values = len(_LIMITS) * np.array([excess_p_value(own, len(ratios), other, len(held_out)) for own, other in tests])
    # The p-values of wholesale copying are all zero, so the z-scores choose.
    pooled = (counts + expected) / (len(ratios) + len(held_out))
    excess = (counts / len(ratios) - expected / len(held_out)) / np.sqrt(pooled * (1 - pooled) + 1e-12)
    significant = p_values <= _LEVEL
    limit = _LIMITS[np.where(significant, excess, -1).argmax()] if significant.any() else _USUAL_LIMIT
    rows = np.argsort(ratios, kind="stable")[: (ratios < limit).sum()]
    share, p_value = float(np.mean(held_out < limit)), min(1.0, float(p_values.min()))
    return Matches(rows, originals[rows], ratios[rows], limit, share, p_value, bool(significant.any()))


def held_out_ratios(real: Floats) -> Floats:
    """Of real images, each against all the others."""
    rows, keys = random_rows(len(real), _MOST_HELD_OUT), row_keys(real)
    _, pictures, counts = np.unique(keys, return_inverse=True, return_counts=True)
    ratios = _nearest_ratios(real[rows], real, _is_first(real), own=rows)[1]
    return np.where(counts[pictures[rows]] > 1, 0, ratios)


def _is_first(points: Floats) -> Mask:
    """A real image that is there twice must not be its own second nearest."""
    return np.isin(np.arange(len(points)), np.unique(row_keys(points), return_index=True)[1])


def _nearest_ratios(
    queries: Floats, points: Floats, usable: Mask, own: Indices | None = None
) -> tuple[Indices, Floats]:
    """Each query's nearest point, and its distance over that of the second nearest."""
    nearest, distances = np.zeros((len(queries), 2), np.intp), np.full((len(queries), 2), np.inf)
    for rows, columns, tile in distance_tiles(queries, points, centre_of(points), upper=False):
        tile[:, ~usable[columns]] = np.inf
        if own is not None:
            tile[own[rows, None] == np.arange(columns.start, columns.stop)] = np.inf
        for _ in range(2):
            best = np.arange(len(tile)), tile.argmin(axis=1)
            found, apart = (
                np.column_stack([known[rows], new])
                for known, new in [(nearest, columns.start + best[1]), (distances, tile[best])]
            )
            order = apart.argsort(axis=1, kind="stable")[:, :2]
            nearest[rows], distances[rows] = np.take_along_axis(found, order, 1), np.take_along_axis(apart, order, 1)
            tile[best] = np.inf
    ratios = np.ones(len(queries))
    for rows in blocks(len(queries), 1_024):
        # By subtraction, since a product's rounding would hide that two images are identical.
        exact = np.linalg.norm(queries[rows, None] - points[nearest[rows]], axis=2)
        nearest[rows] = np.take_along_axis(nearest[rows], exact.argsort(axis=1, kind="stable"), 1)
        has_second = np.isfinite(distances[rows, 1]) & exact.any(axis=1)
        np.divide(exact.min(axis=1), exact.max(axis=1), out=ratios[rows], where=has_second)
    return nearest[:, 0], ratios
