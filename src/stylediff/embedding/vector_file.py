"""Reads and writes files of vectors. docs/formats.md describes them."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from stylediff.base.arrays import as_matrix, require_finite
from stylediff.base.errors import StyleDiffError
from stylediff.data.items import Column, Item, Region, Table
from stylediff.data.storage import absolute
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.embedding.migration import current_properties
from stylediff.embedding.npz import Arrays, probe_in, read_about, read_arrays, reading, spec_in, write_arrays

VECTOR_SUFFIXES = frozenset({".npy", ".npz"})
_WHOLE = Region(0, 0, 0, 0)


def write_vectors(embedding: Embedding, path: Path) -> None:
    items = embedding.table.items or []
    on_disk = bool(items) and all(item.file is not None for item in items)
    about = {
        "encoder": embedding.encoder and embedding.encoder.settings(),
        "on_disk": on_disk,
        "skipped": list(map(asdict, embedding.skipped)),
        "set_aside": dict(embedding.table.set_aside),
        "not_taken": embedding.not_taken,
        "sampled_from": embedding.sampled_from,
        "columns": {
            name: {"kind": column.kind, "cells": column.cells.tolist(), "intrinsic": column.intrinsic}
            for name, column in embedding.columns.items()
        },
    }
    paths = list(map(absolute, embedding.paths)) if on_disk else embedding.paths
    arrays = {
        "paths": np.array(paths),
        "vectors": embedding.vectors,
        "properties": embedding.properties,
        "probe": embedding.probe,
    }
    if on_disk and any(item.region for item in items):
        arrays["regions"] = np.array([item.region or _WHOLE for item in items], np.int32)
    write_arrays(path, arrays, about, kind="vectors")


def read_vectors(path: Path) -> Embedding:
    if path.suffix.lower() == ".npy":
        with reading(path):
            matrix = np.lib.format.open_memmap(path, "r")
        return Embedding.of_vectors(matrix, str(path))
    arrays = read_arrays(path, ["vectors", "paths", "properties", "regions", "probe", "stylediff"])
    if "vectors" not in arrays:
        raise StyleDiffError(f"{path} has no array 'vectors'. Give a file from 'stylediff embed', or an .npy matrix.")

    about = read_about(arrays, path)
    vectors = as_matrix(arrays["vectors"], str(path))
    require_finite(vectors, str(path))
    columns = {name: Column.of(**stored) for name, stored in about.get("columns", {}).items()}
    lengths = [len(arrays[name]) for name in arrays.keys() - {"probe", "stylediff"}] + list(map(len, columns.values()))
    if set(lengths) != {len(vectors)}:
        raise StyleDiffError(f"{path} does not have one path and one record for each of its {len(vectors)} vectors.")
    properties = current_properties(arrays["properties"]) if about and "properties" in arrays else None
    if "paths" in arrays and about.get("on_disk", True):
        digests = [0] * len(vectors) if properties is None else properties["digest"].tolist()
        table = Table.of(str(path), _items(arrays, digests), columns)
    else:
        table = Table(str(path), None, np.arange(len(vectors)), columns)
    return Embedding(
        replace(table, set_aside=about.get("set_aside", {})),
        vectors,
        properties=properties,
        skipped=tuple(Skipped(**entry) for entry in about.get("skipped", ())),
        encoder=spec_in(about, path),
        probe=probe_in(arrays, vectors.shape[1], path) if about else None,
        not_taken=about.get("not_taken", 0),
        sampled_from=about.get("sampled_from"),
    )


def _items(arrays: Arrays, digests: list[int]) -> list[Item]:
    names = arrays["paths"].astype(str).tolist()
    regions = map(Region._make, arrays["regions"].tolist()) if "regions" in arrays else [_WHOLE] * len(names)
    items = []
    for name, region, digest in zip(names, regions, digests, strict=True):
        file = None if region == _WHOLE else name.removesuffix(region.fragment)
        items.append(Item(file, region, parent=file, digest=digest) if file else Item(name, digest=digest))
    return items
