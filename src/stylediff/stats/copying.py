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
_CEILING_QUANTILE = 0.75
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


@dataclass(frozen=True, eq=False)
class Reference:
    """Real features, and the ratios of some of them, each `held_out` from the rest.

    An image that is there twice must not be its own second nearest, so only the `first` is matched. All that comes near
    an outlier is far from the second nearest, so that distance has a `ceiling`.
    """

    features: Floats
    first: Mask
    ceiling: float
    held_out: Floats

    @classmethod
    def of(cls, real: Floats) -> "Reference":
        _, firsts, pictures, counts = np.unique(row_keys(real), True, True, True)
        rows, first = random_rows(len(real), _MOST_HELD_OUT), np.isin(np.arange(len(real)), firsts)
        distances = _two_nearest(real[rows], real, first, own=rows)[1]
        ceiling = float(np.quantile(distances[:, 1], _CEILING_QUANTILE))
        return cls(real, first, ceiling, np.where(counts[pictures[rows]] > 1, 0, _ratios(distances, ceiling)))


def match_copies(real: Reference, generated: Floats) -> Matches:
    """The limit is that with the clearest excess, if any has one."""
    originals, distances = _two_nearest(generated, real.features, real.first)
    ratios, held_out = _ratios(distances, real.ceiling), real.held_out
    # Samples that crowd where real images are sparse come loosely near the same few, so those count for their share.
    most = np.where(np.array(_LIMITS) > _USUAL_LIMIT, -(-len(generated) // len(real.features)), len(generated))
    counts = np.array(
        [np.bincount(originals[ratios < limit]).clip(max=cap).sum() for limit, cap in zip(_LIMITS, most, strict=True)]
    )
    expected = (held_out[:, None] < _LIMITS).sum(axis=0)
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


def _ratios(distances: Floats, ceiling: float) -> Floats:
    second = distances[:, 1].clip(max=ceiling)
    ratios: Floats = np.divide(distances[:, 0], second, out=np.ones(len(second)), where=second > 0)
    return ratios


def _two_nearest(queries: Floats, points: Floats, usable: Mask, own: Indices | None = None) -> tuple[Indices, Floats]:
    """Each query's nearest point, and its distances to the nearest two. Both are 0 if there are not two."""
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
    for rows in blocks(len(queries), 1_024):
        # By subtraction, since a product's rounding would hide that two images are identical.
        exact = np.linalg.norm(queries[rows, None] - points[nearest[rows]], axis=2)
        nearest[rows] = np.take_along_axis(nearest[rows], exact.argsort(axis=1, kind="stable"), 1)
        distances[rows] = np.sort(exact) * np.isfinite(distances[rows, 1:])
    return nearest[:, 0], distances
