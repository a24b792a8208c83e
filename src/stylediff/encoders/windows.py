"""Which of an image's many windows are kept, and how they are stored in about 11 kB."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from stylediff.base.arrays import Floats, Indices

_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_MIDDLE = 1.5


def sliding_windows(side: int, size: int, stride: int) -> tuple[Indices, Floats]:
    """On a square grid of tokens: each window's token numbers, and its box. The last ones end at the edge."""
    starts = np.unique(np.arange(0, side, stride).clip(max=side - size))
    top, left = (each.ravel() for each in np.meshgrid(starts, starts, indexing="ij"))
    inside = (np.arange(size)[:, None] * side + np.arange(size)).ravel()
    return (top * side + left)[:, None] + inside, np.stack([left, top, left + size, top + size], axis=1) / side


def most_distinct(vectors: Floats, count: int) -> Indices:
    """Farthest-point traversal of unit rows, so that every row is near a kept one and a small object keeps its own."""
    likeness = vectors @ vectors.T
    nearest, kept = likeness.mean(axis=1), []
    for _ in range(count):
        kept.append(nearest.argmin())
        nearest = np.maximum(nearest, likeness[kept[-1]])
    return np.array(kept)


def window_record(count: int, width: int) -> np.dtype[Any]:
    """`boxes` are left, top, right and bottom, as fractions of the image. Its size is a whole number of float32."""
    parts = [("boxes", "<f2", (count, 4)), ("mean", "<f2", (width,)), ("scales", "<f2", (count, 1))]
    parts.append(("codes", "u1", (count, width // len(_SHIFTS))))
    return np.dtype([*parts, ("padding", "u1", (-np.dtype(parts).itemsize % 4,))])


def pack_windows(vectors: Floats, boxes: Floats) -> NDArray[Any]:
    """One image's record, with two bits for each number (RaBitQ, arXiv 2409.09913).

    What is coded is each window's difference from their mean, rotated so that its numbers are of one size. Its scale
    leaves products with it unbiased.
    """
    record = np.zeros((), window_record(*vectors.shape))
    record["boxes"], record["mean"] = boxes, vectors.mean(axis=0)
    turned = _turned(vectors - record["mean"])
    # The best four equal steps for a normal variable are one standard deviation apart.
    codes = (np.floor(turned / (turned.std(axis=1, keepdims=True) + 1e-12)) + 2).clip(0, 3).astype(np.uint8)
    record["scales"][:, 0] = np.square(turned).sum(axis=1) / ((turned * (codes - _MIDDLE)).sum(axis=1) + 1e-12)
    record["codes"] = (codes.reshape(len(codes), -1, len(_SHIFTS)) << _SHIFTS).sum(axis=2)
    return record


def window_vectors(records: NDArray[Any]) -> Floats:
    """[..., windows, width], for products with phrases. Coding has made them a little longer than 1: leave them so."""
    codes = records["codes"][..., None] >> _SHIFTS & 3
    turned = (codes.reshape(*codes.shape[:-2], -1).astype(np.float32) - _MIDDLE) * records["scales"]
    return np.asarray(_turned(turned) + records["mean"][..., None, :])


def _turned(rows: Floats) -> Floats:
    """An orthogonal Hadamard transform, which is its own inverse."""
    block = math.gcd(rows.shape[-1], 256)
    rotation = (hadamard(block) / block**0.5).astype(np.float32)
    return np.asarray(rows.reshape(-1, block) @ rotation).reshape(rows.shape)
