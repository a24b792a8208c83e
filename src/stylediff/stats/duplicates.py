"""Finds near-duplicates: bursts, video frames, and shifted or re-exposed copies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, blocks, unit_rows
from stylediff.stats.neighbours import nearest, squared_lengths

# This far down an image's list of neighbours, a burst of its own has usually ended. Small sets look less far.
_STRANGER_RANKS = 12, 30
# Bounds on ratios of squared distances, so that they hold for any encoder and for sets of any variety.
_VECTOR_ALONE = 0.3
_VECTOR_AND_SKETCH = 0.06
_AMONG_MANY_COPIES = 0.09
# Like garments on one floor are dependent, but to call them copies takes more.
_SURE_BY_VECTOR, _SURE_WITH_SKETCH = 0.2, 0.01
_COARSE_FACTOR, _SURE_IF_COARSE = 4, 0.02


def duplicate_pairs(
    vectors: Floats, sketches: NDArray[Any] | None = None, coarse: bool = False
) -> tuple[Indices, Mask]:
    """Pairs of rows that may show the same thing, as [2, pairs], and which of them surely do.

    `vectors` are centred; `sketches` are tiny pictures. `coarse` vectors drop the detail that tells like scenes apart.
    """
    if len(vectors) < 2:
        return np.empty((2, 0), np.intp), np.empty(0, bool)
    rank = min(int(np.clip(len(vectors) // 4, *_STRANGER_RANKS)), len(vectors) - 1)
    neighbours, distances = nearest(vectors, vectors, rank)
    rounding = 1e-6 * _mean_pair_distance(vectors) + 1e-30
    # A tight group far from everything is a rare kind of image, not a burst: hence the median as a ceiling.
    stranger = np.minimum(distances[:, -1], np.median(distances[:, -1])) + rounding
    apart = distances * (_COARSE_FACTOR if coarse else 1) / np.minimum(stranger[:, None], stranger[neighbours])
    same = (apart < min(_VECTOR_ALONE, _ratio_beyond_chance(distances + rounding))) | (distances <= rounding)
    sure = apart < _SURE_BY_VECTOR
    if sketches is not None:
        layouts = unit_rows(sketches - sketches.mean(axis=1, keepdims=True, dtype=np.float32))
        unlike = np.stack([squared_lengths(layouts - layouts[column]) for column in neighbours.T], axis=1)
        unlike /= _mean_pair_distance(layouts) + 1e-9
        unlike[~layouts.any(axis=1)] = 1  # A flat sketch is no evidence either way.
        same |= unlike * apart < _VECTOR_AND_SKETCH
        sure |= unlike * apart**2 < _SURE_WITH_SKETCH
        sure &= (unlike < _SURE_IF_COARSE) | (not coarse)
        # Where most images have copies, a doubtful pair is likely to be one too.
        same |= unlike * apart**3 < _AMONG_MANY_COPIES * same.any(axis=1).mean()
    rows, ranks = np.nonzero(same)
    return np.stack([rows, neighbours[rows, ranks]]), sure[rows, ranks]


def linked_groups(count: int, pairs: Indices) -> Indices:
    """A group number for each of `count` items, the same for all that a chain of pairs connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(pairs.shape[1]), (pairs[0], pairs[1])), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def row_keys(vectors: Floats) -> NDArray[np.int64]:
    """A hash of each row, which finds exact copies in one pass over a set of any size."""
    keys = [hash(row.tobytes()) for rows in blocks(len(vectors), 8192) for row in np.ascontiguousarray(vectors[rows])]
    return np.array(keys, np.int64)


def _mean_pair_distance(vectors: Floats) -> float:
    return float(2 * vectors.var(axis=0).sum())


def _ratio_beyond_chance(distances: Floats) -> float:
    """In few dimensions close pairs are common. This is the ratio that only 5% of independent points fall below."""
    rank = distances.shape[1]
    nearer = max(1, round(0.83 * rank))
    growth = np.median(np.log(distances[:, -1] / distances[:, nearer - 1])) / np.log(max(rank / nearer, 1.1))
    return float((0.05 / rank) ** growth)
