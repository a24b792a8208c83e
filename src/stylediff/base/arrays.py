"""Array types, and the checks that every matrix of vectors passes."""

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from stylediff.base.errors import StyleDiffError

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_BYTES_PER_BLOCK = 2**23
_ROWS_PER_TILE = 512


def unit_rows(vectors: Floats) -> Floats:
    """Each row at length 1; a row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def blocks(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def transposed(matrix: NDArray[Any], dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A copy, made in tiles that stay in the processor's cache."""
    rows = np.empty(matrix.shape[::-1], dtype or matrix.dtype)
    for tile in blocks(len(matrix), _ROWS_PER_TILE):
        rows[:, tile] = matrix[tile].T
    return rows


def random_order(count: int) -> Indices:
    return np.random.default_rng(0).permutation(count)


def random_rows(count: int, at_most: int | None) -> Indices:
    """The same rows every time, in order; a larger sample holds a smaller one."""
    return np.sort(random_order(count)[:at_most])


def as_rows(rows: ArrayLike, count: int) -> Indices:
    """Row numbers, from row numbers or from a boolean mask over `count` rows."""
    chosen = np.asarray(rows)
    if chosen.dtype.kind != "b":
        return chosen.astype(np.intp, copy=False)
    if chosen.shape != (count,):
        raise StyleDiffError(f"A mask needs one value for each of the {count:,} rows, but has shape {chosen.shape}.")
    return np.flatnonzero(chosen)


def as_array(values: Any) -> NDArray[Any]:
    """Also of a torch tensor on any device, in any precision, or in a graph."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    return np.asarray(values)


def as_matrix(values: ArrayLike, name: str) -> Floats:
    """A float matrix with one row per image. Float32 and float64 input is not copied, so it can stay on disk."""
    matrix = as_array(values)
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
    for rows, block in passing_blocks(matrix):
        if not (finite := np.isfinite(block).all(axis=1)).all():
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


def passing_blocks(array: NDArray[Any]) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Blocks of rows. The pages of a mapped file are let go after each, so one pass over it takes no memory."""
    mapped = None
    owner: Any = array
    while owner is not None:
        # Not a copy-on-write map, whose changes would be lost.
        if isinstance(owner, np.memmap) and owner.mode in {"r", "r+"} and isinstance(owner.base, mmap.mmap):
            mapped = owner.base
        owner = getattr(owner, "base", None)
    for rows in blocks(len(array), _BYTES_PER_BLOCK // max(1, array[:1].nbytes)):
        yield rows, array[rows]
        if mapped is not None and hasattr(mmap, "MADV_DONTNEED"):
            mapped.madvise(mmap.MADV_DONTNEED)
