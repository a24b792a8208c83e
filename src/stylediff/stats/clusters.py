"""Clustered samples: means by group, and whether the rows of a group are alike."""

from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_order
from stylediff.stats.neighbours import squared_lengths


def averager(groups: Indices, count: int | None = None) -> Any:
    """A sparse matrix whose product with some rows is the mean of each group's. Groups are numbered from 0."""
    from scipy.sparse import csr_array

    weights = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return csr_array((weights, (groups, np.arange(len(groups)))), (count or groups.max() + 1, len(groups)))


def intraclass_correlation(centred: Floats, groups: Indices) -> tuple[float, float]:
    """The mean product of two rows of one group, over that of a row with itself; and its z-score under independence."""
    sizes, lengths = np.bincount(groups).astype(np.float64), squared_lengths(centred)
    pairs = float(sizes @ (sizes - 1))
    if not pairs or not lengths.any():
        return 0.0, 0.0
    product = float(sizes**2 @ squared_lengths(averager(groups) @ centred) - lengths.sum(dtype=np.float64)) / pairs
    shuffled = centred[random_order(len(centred))[:2000]]
    chance = float(np.einsum("ij,ij->i", shuffled[:-1], shuffled[1:]).std()) / (pairs / 2) ** 0.5
    return product / float(lengths.mean()), product / (chance + 1e-30)
