"""Nearest neighbours by squared Euclidean distance, in blocks of bounded memory."""

import warnings
from collections.abc import Iterator

import numpy as np

from stylediff.base.arrays import Floats, Indices, blocks, random_rows
from stylediff.base.blas import array_map, product

_DISTANCES_PER_BLOCK = 2**22
# Past this many pairs, `closest` goes through an inverted file, and each point is listed in this many cells.
MOST_PAIRS, _CELLS_PER_POINT = 5 * 10**9, 16


def squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return lengths


def distance_blocks(queries: Floats, points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield rows of `queries` and their squared distances to every point. Far from the origin, centre both first."""
    lengths = squared_lengths(points)
    for rows in blocks(len(queries), max(256, _DISTANCES_PER_BLOCK // len(points))):
        distances = product(queries[rows], points.T)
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


def closest(queries: Floats, points: Floats, count: int = 1) -> Indices:
    """[queries, count]: the few nearest points, for vectors of few dimensions in sets of any size."""
    if len(queries) * len(points) <= MOST_PAIRS:
        return _closest(queries, points, count)
    from scipy.cluster.vq import kmeans2

    cell_count = round(len(points) ** 0.5)
    sample = points[random_rows(len(points), 40 * cell_count)]
    with warnings.catch_warnings(action="ignore"):  # An empty cell does no harm.
        centres = kmeans2(sample, sample[:: len(sample) // cell_count], iter=4, minit="matrix")[0]
    # The inverted file (Jégou et al., 2011), with the points listed in several cells and each query sent to one.
    homes = _closest(points, centres, min(_CELLS_PER_POINT, len(centres)))
    members = _rows_by_value(homes.ravel(), len(centres))
    found = np.zeros((len(queries), count), np.intp)
    for rows, listed in zip(_rows_by_value(_closest(queries, centres, 1)[:, 0], len(centres)), members, strict=True):
        if len(rows) and len(listed := listed // homes.shape[1]):
            found[rows] = listed[_closest(queries[rows], points[listed], count)]
    return found


def _closest(queries: Floats, points: Floats, count: int) -> Indices:
    # With the lengths as one more dimension, a single product ranks the points.
    extended = np.column_stack([points, -squared_lengths(points) / 2]).T.copy()
    found = np.empty((len(queries), count), np.intp)

    def search(rows: slice) -> None:
        nearness = np.column_stack([queries[rows], np.ones(rows.stop - rows.start, queries.dtype)]) @ extended
        for rank in range(count):
            found[rows, rank] = nearness.argmax(axis=1)
            nearness[np.arange(len(nearness)), found[rows, rank]] = -np.inf

    array_map(search, blocks(len(queries), max(128, 2**20 // len(points))))
    return found


def _rows_by_value(values: Indices, count: int) -> list[Indices]:
    return np.split(np.argsort(values, kind="stable"), np.bincount(values, minlength=count).cumsum()[:-1])
