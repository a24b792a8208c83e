"""Vectors that are given in Python: a matrix, a sequence of rows, or a data frame's column."""

from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np

from stylediff.base.arrays import as_array
from stylediff.base.errors import StyleDiffError
from stylediff.data.readers import frames
from stylediff.data.records import columns_of, file_column, heading
from stylediff.embedding.embedded import Embedding

_VECTOR_COLUMNS = ("embedding", "embeddings", "vector", "vectors", "features")


def given_vectors(source: Any, label: str) -> Embedding | None:
    """None for a source of images."""
    if frames.accepts(source):
        return _in_frame(source, label)
    if not isinstance(source, list | tuple):
        if not hasattr(source, "__array__") or (source := as_array(source)).ndim > 2 or source.dtype.kind in "SU":
            return None
        if source.dtype.kind != "O":
            return Embedding.of_vectors(source, label)
    return _of_rows(source, label) if len(source) and (isinstance(source[0], Number) or _is_row(source[0])) else None


def _in_frame(frame: Any, label: str) -> Embedding | None:
    records = frames.records_of(frame)
    if not len(frame) or file_column(records) or frames.image_column(records):
        return None
    found = [name for name, values in records.items() if _is_row(values[0])]
    if len(found := [name for name in found if heading(name) in _VECTOR_COLUMNS] or found) == 1:
        vectors = _of_rows(records[found[0]], label)
        return replace(vectors, table=replace(vectors.table, columns=columns_of(records)))
    if all(isinstance(values[0], Number) for values in records.values()):
        return Embedding.of_vectors(np.transpose(list(records.values())), label)
    return None


def _is_row(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(each, Number) for each in value)
    return hasattr(value, "shape") and len(value.shape) < 2 and as_array(value).dtype.kind in "biuf"


def _of_rows(rows: Any, label: str) -> Embedding:
    try:
        matrix = np.array(list(map(as_array, rows)))
    except ValueError:
        raise StyleDiffError(f"The vectors of {label} differ in width, or some are missing.") from None
    return Embedding.of_vectors(matrix, label)
