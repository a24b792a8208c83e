"""Nearest neighbours by squared Euclidean distance, in blocks of bounded memory."""

from collections.abc import Iterator

import numpy as np

from stylediff.base.arrays import Floats, Indices, blocks

_DISTANCES_PER_BLOCK = 2**22


def squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return lengths


def distance_blocks(queries: Floats, points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield rows of `queries` and their squared distances to every point. Far from the origin, centre both first."""
    lengths = squared_lengths(points)
    for rows in blocks(len(queries), max(256, _DISTANCES_PER_BLOCK // len(points))):
        distances = queries[rows] @ points.T
        distances *= -2
        distances += lengths
        distances += squared_lengths(queries[rows])[:, None]
        yield rows, distances


def nearest(queries: Floats, points: Floats, count: int) -> tuple[Indices, Floats]:
    """Each query's `count` nearest points, nearest first. Given one array twice, a point is not its own neighbour."""
    indices = np.empty((len(queries), count), np.intp)
    found = np.empty((len(queries), count), points.dtype)
    for rows, distances in distance_blocks(queries, points):
        if queries is points:
            np.fill_diagonal(distances[:, rows], np.inf)
        closest = distances.argpartition(count - 1, axis=1)[:, :count]
        indices[rows] = np.take_along_axis(closest, np.take_along_axis(distances, closest, 1).argsort(axis=1), 1)
        found[rows] = np.take_along_axis(distances, indices[rows], 1)
    return indices, found.clip(0)
