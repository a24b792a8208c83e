"""Array types, and the checks that every matrix of vectors passes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylediff.base.errors import StyleDiffError

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def unit_rows(vectors: Floats) -> Floats:
    """Each row at length 1; a row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def blocks(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def random_rows(count: int, at_most: int | None) -> Indices:
    """The same rows every time, in order; a larger sample holds a smaller one."""
    return np.sort(np.random.default_rng(0).permutation(count)[:at_most])


def as_matrix(values: ArrayLike, name: str) -> Floats:
    """A float matrix with one row per image. Float32 and float64 input is not copied, so it can stay on disk."""
    matrix = np.asarray(values)
    if matrix.dtype.kind not in "biuf":
        raise StyleDiffError(f"{name} must hold real numbers, but holds {matrix.dtype}.")
    if matrix.ndim != 2 or not matrix.size:
        raise StyleDiffError(f"{name} must be a matrix with one row per image, but has shape {matrix.shape}.")
    return matrix.astype(np.result_type(matrix.dtype, np.float32), copy=False)


def require_same_width(x: Floats, y: Floats) -> None:
    if x.shape[1] != y.shape[1]:
        raise StyleDiffError(
            f"The two sets' vectors differ in width: {x.shape[1]} against {y.shape[1]}. Make both with one encoder."
        )


def require_finite(matrix: Floats, name: str) -> None:
    for rows in blocks(len(matrix), 8192):
        if not (finite := np.isfinite(matrix[rows]).all(axis=1)).all():
            row = rows.start + finite.argmin()
            raise StyleDiffError(f"{name} has NaN or infinite values, first in row {row}. Remove or fix those rows.")


def standardized(values: Floats) -> Floats:
    """Each column, or a lone vector, with mean 0 and variance 1, as float32. A constant one is all 0."""
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    peak = np.maximum(centred.max(axis=0), -centred.min(axis=0))
    centred /= np.where(peak > 0, peak, 1)
    centred /= np.where(peak > 0, np.sqrt(np.einsum("i...,i...->...", centred, centred) / len(centred)), 1)
    return np.asarray(centred, np.float32)
