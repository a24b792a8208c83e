"""The kernel distance (KID): the unbiased squared MMD under the kernel (x.y / d + 1)^3."""

import numpy as np

from stylediff.base.arrays import Floats, blocks, random_order
from stylediff.stats.influence import Influence

# One such part has a third as many pairs as the usual 100 subsets of 1,000, and less noise, as it repeats none.
_ROWS_PER_PART = 5_000
_ROWS_PER_TILE = 1_024


def kernel_distance(x: Floats, y: Floats) -> tuple[float, Influence]:
    """The estimate, and each image's influence on it. Large sets are averaged over disjoint random parts."""
    parts = min(-(-max(len(x), len(y)) // _ROWS_PER_PART), min(len(x), len(y)) // 2)
    value, influence = 0.0, Influence(np.empty(len(x)), np.empty(len(y)))
    for rows, others in zip(*(np.array_split(random_order(len(side)), parts) for side in (x, y)), strict=True):
        of_x, of_y = _terms(x[rows], y[others])
        value += float(of_x.mean() + of_y.mean()) / parts
        influence.real[rows], influence.generated[others] = (
            2 * (terms - terms.mean()) / len(terms) / parts for terms in (of_x, of_y)
        )
    return value, influence


def _terms(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each image's mean kernel within its set, less that across."""
    x_to_y, y_to_x = _kernel_sums(x, y)
    of_x = sum(_kernel_sums(x, x)) / (len(x) - 1) - x_to_y / len(y)
    return of_x, sum(_kernel_sums(y, y)) / (len(y) - 1) - y_to_x / len(x)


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
