"""The paper's statistic: the exact one-dimensional transport cost along each axis."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylediff.base.arrays import Floats, Indices, as_matrix, blocks, require_finite, require_same_width, transposed
from stylediff.base.blas import array_map

# Sized so that transposing, and then each pass over the sorted values, stays in the processor's cache.
_COLUMNS_PER_BLOCK = 64
_VALUES_IN_CACHE = 2**18
# A longer sum would lose digits in float32.
_TERMS_PER_SUM = 4096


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
        xs, ys = transposed(first[:, columns], dtype), transposed(second[:, columns], dtype)
        return np.concatenate([costs(xs[rows], ys[rows]) for rows in blocks(len(xs), _VALUES_IN_CACHE // len(masses))])

    def costs(xs: Floats, ys: Floats) -> Floats:
        xs.sort()
        ys.sort()
        low, high = np.minimum(xs[:, :1], ys[:, :1]), np.maximum(xs[:, -1:], ys[:, -1:])
        if not np.isfinite([low, high]).all():
            require_finite(first, "x")
            require_finite(second, "y")
        # No square may overflow or vanish in float32. Scaling by a power of two loses nothing.
        exponents = np.frexp(high - low)[1]
        if np.abs(exponents).max() > 30:
            xs, ys = np.ldexp(xs, -exponents), np.ldexp(ys, -exponents)
        else:
            exponents[:] = 0
        if xs.shape == ys.shape:
            gaps: Floats = xs - ys
            cost = _dot(gaps, gaps) / len(first)
        else:
            gaps = xs.take(x_ranks, 1, mode="clip")
            gaps -= ys.take(y_ranks, 1, mode="clip")
            cost = _dot(np.square(gaps, out=gaps), masses)
        if not normalize:
            return np.asarray(np.ldexp(cost, 2 * exponents[:, 0]))
        variance = _pooled_variance(xs, ys)
        return cost / np.where(variance > 0, variance, 1)

    count = math.ceil(first.shape[1] / max(_COLUMNS_PER_BLOCK, _VALUES_IN_CACHE // len(masses)))
    parts = blocks(first.shape[1], math.ceil(first.shape[1] / count))
    return np.concatenate(array_map(block_costs, parts))


def _dot(rows: Floats, others: Floats) -> NDArray[np.float64]:
    parts = (np.vecdot(rows[:, part], others[..., part]) for part in blocks(rows.shape[1], _TERMS_PER_SUM))
    return np.asarray(sum(parts, np.zeros(len(rows))))


def _quantile_grid(n: int, m: int) -> tuple[Indices, Indices, Floats]:
    """The intervals on which both quantile functions are constant: each one's rank in x and in y, and its mass."""
    # In units of 1 / (n m) every step is an integer, so ties are exact.
    steps = np.sort(np.concatenate([np.arange(n + 1) * m, np.arange(m + 1) * n]))
    widths = np.diff(steps)
    starts = steps[:-1][widths > 0]
    return starts // m, starts // n, widths[widths > 0] / (n * m)


def _pooled_variance(xs: Floats, ys: Floats) -> Floats:
    """Of both sets together. Overwrites its sorted input."""
    # Within a standard deviation of the median, the difference of moments cannot cancel.
    larger = max(xs, ys, key=np.size)
    median = larger[:, [larger.shape[1] // 2]]
    moments = np.zeros((2, len(xs)))
    for values in xs, ys:
        values -= median
        moments += _dot(values, np.ones_like(values[0])), _dot(values, values)
    mean, mean_square = moments / (xs.shape[1] + ys.shape[1])
    variance: Floats = mean_square - mean**2
    return variance
