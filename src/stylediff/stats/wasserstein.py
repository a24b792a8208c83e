"""The paper's statistic: the exact one-dimensional transport cost along each axis."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylediff.base.arrays import Floats, Indices, as_matrix, blocks, require_finite, require_same_width
from stylediff.base.threads import threaded_map

# Sized so that transposing, and then each pass over the sorted values, stays in the processor's cache.
_COLUMNS_PER_BLOCK = 64
_ROWS_PER_TILE = 512
_VALUES_IN_CACHE = 2**17


def wasserstein(x: ArrayLike, y: ArrayLike, normalize: bool = True) -> NDArray[np.float64]:
    """The squared 2-Wasserstein distance between each column of x [n, d] and of y [m, d], as [d].

    With `normalize`, each is divided by the column's variance over both sets, and a constant column scores 0.
    """
    first, second = as_matrix(x, "x"), as_matrix(y, "y")
    require_same_width(first, second)
    x_ranks, y_ranks, masses = _quantile_grid(len(first), len(second))
    dtype = np.result_type(first, second)
    masses = masses.astype(dtype)

    def block_costs(columns: slice) -> Floats:
        xs, ys = _transposed(first[:, columns], dtype), _transposed(second[:, columns], dtype)
        return np.concatenate([costs(xs[rows], ys[rows]) for rows in blocks(len(xs), _VALUES_IN_CACHE // len(masses))])

    def costs(xs: Floats, ys: Floats) -> Floats:
        xs.sort()
        ys.sort()
        low, high = np.minimum(xs[:, :1], ys[:, :1]), np.maximum(xs[:, -1:], ys[:, -1:])
        if not np.isfinite([low, high]).all():
            require_finite(first, "x")
            require_finite(second, "y")
        # Measured in ranges, no square overflows or vanishes in float32.
        span = np.where(high > low, high - low, 1)
        gaps = xs - ys if xs.shape == ys.shape else xs.take(x_ranks, 1, mode="clip") - ys.take(y_ranks, 1, mode="clip")
        gaps /= span
        gaps *= gaps
        gaps *= masses
        cost: Floats = gaps.sum(axis=1).astype(np.float64)
        if not normalize:
            return cost * np.square(span[:, 0], dtype=np.float64)
        variance = _pooled_variance(xs, ys, span)
        return cost / np.where(variance > 0, variance, 1)

    parts = blocks(first.shape[1], _COLUMNS_PER_BLOCK)
    # For one block, starting a thread costs more than the work.
    return np.concatenate(list(threaded_map(block_costs, parts) if len(parts) > 1 else map(block_costs, parts)))


def _quantile_grid(n: int, m: int) -> tuple[Indices, Indices, Floats]:
    """The intervals on which both quantile functions are constant: each one's rank in x and in y, and its mass."""
    # In units of 1 / (n m) every step is an integer, so ties are exact.
    steps = np.sort(np.concatenate([np.arange(n + 1) * m, np.arange(m + 1) * n]))
    widths = np.diff(steps)
    starts = steps[:-1][widths > 0]
    return starts // m, starts // n, widths[widths > 0] / (n * m)


def _transposed(columns: Floats, dtype: np.dtype[np.floating]) -> Floats:
    rows = np.empty(columns.shape[::-1], dtype)
    for tile in blocks(len(columns), _ROWS_PER_TILE):
        rows[:, tile] = columns[tile].T
    return rows


def _pooled_variance(xs: Floats, ys: Floats, span: Floats) -> Floats:
    """Of both sets together, in units of `span`. Overwrites its sorted input."""
    # Within a standard deviation of the median, the difference of moments cannot cancel.
    larger = max(xs, ys, key=np.size)
    median = larger[:, [larger.shape[1] // 2]]
    moments = np.zeros((2, len(xs)))
    for values in xs, ys:
        values -= median
        values /= span
        moments[0] += values.sum(axis=1)
        values *= values
        moments[1] += values.sum(axis=1)
    mean, mean_square = moments / (xs.shape[1] + ys.shape[1])
    variance: Floats = mean_square - mean**2
    return variance
