"""The kernel distance (KID): the unbiased squared MMD under the kernel (x.y / d + 1)^3."""

import numpy as np

from stylediff.base.arrays import Floats, blocks, random_order

# One such part has a third as many pairs as the usual 100 subsets of 1,000, and less noise, as it repeats none.
_ROWS_PER_PART = 5_000
_ROWS_PER_TILE = 1_024


def kernel_distance(x: Floats, y: Floats) -> tuple[float, float]:
    """The estimate and its standard error. Large sets are averaged over disjoint random parts."""
    parts = min(-(-max(len(x), len(y)) // _ROWS_PER_PART), min(len(x), len(y)) // 2)
    pairs = zip(*(np.array_split(random_order(len(side)), parts) for side in (x, y)), strict=True)
    values, variances = np.transpose([_estimate(x[rows], y[others]) for rows, others in pairs])
    return float(values.mean()), float(np.sqrt(variances.sum()) / parts)


def _estimate(x: Floats, y: Floats) -> tuple[float, float]:
    x_to_y, y_to_x = _kernel_sums(x, y)
    # Each image's own term: its mean kernel within its set, less that across.
    of_x = sum(_kernel_sums(x, x)) / (len(x) - 1) - x_to_y / len(y)
    of_y = sum(_kernel_sums(y, y)) / (len(y) - 1) - y_to_x / len(x)
    return float(of_x.mean() + of_y.mean()), float(4 * (of_x.var() / len(x) + of_y.var() / len(y)))


def _kernel_sums(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """By row and by column. Given one array twice, over the pairs above the diagonal."""
    by_row, by_column = np.zeros(len(x)), np.zeros(len(y))
    for rows in blocks(len(x), _ROWS_PER_TILE):
        for columns in blocks(len(y), _ROWS_PER_TILE):
            if x is y and columns.start < rows.start:
                continue
            base = np.divide(x[rows] @ y[columns].T, x.shape[1], dtype=np.float64)
            base += 1
            kernel = base * base
            kernel *= base
            if x is y and rows == columns:
                kernel = np.triu(kernel, 1)
            by_row[rows] += kernel.sum(axis=1)
            by_column[columns] += kernel.sum(axis=0)
    return by_row, by_column
