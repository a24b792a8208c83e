"""Reads and writes files of vectors. docs/formats.md describes them."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from stylediff.base.arrays import as_matrix, require_finite
from stylediff.base.errors import StyleDiffError
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.embedding.npz import origin_in, read_about, read_arrays, reading, write_arrays
from stylediff.images.storage import absolute

VECTOR_SUFFIXES = frozenset({".npy", ".npz"})
FORMAT_VERSION = 1


def write_vectors(embedding: Embedding, path: Path) -> None:
    pictures = embedding.pictures or []
    on_disk = bool(pictures) and all(isinstance(picture, str) for picture in pictures)
    about = {
        "version": FORMAT_VERSION,
        "encoder": embedding.origin and asdict(embedding.origin),
        "on_disk": on_disk,
        "skipped": list(map(asdict, embedding.skipped)),
        "columns": {name: list(cells) for name, cells in embedding.columns.items()},
    }
    paths = list(map(absolute, embedding.paths)) if on_disk else embedding.paths
    arrays = {"paths": np.array(paths), "vectors": embedding.vectors}
    if embedding.properties is not None:
        arrays["properties"] = embedding.properties
    write_arrays(path, arrays, about, kind="vectors")


def read_vectors(path: Path) -> Embedding:
    if path.suffix.lower() == ".npy":
        with reading(path):
            matrix = np.lib.format.open_memmap(path, "r")
        return Embedding.of_vectors(matrix, str(path))
    arrays = read_arrays(path, ["vectors", "paths", "properties", "stylediff"])
    if "vectors" not in arrays:
        raise StyleDiffError(f"{path} has no array 'vectors'. Give a file from 'stylediff embed', or an .npy matrix.")

    about = read_about(arrays, path, FORMAT_VERSION)
    vectors = as_matrix(arrays["vectors"], str(path))
    require_finite(vectors, str(path))
    if any(len(arrays[name]) != len(vectors) for name in arrays.keys() & {"paths", "properties"}):
        raise StyleDiffError(f"{path} does not have one path and one record for each of its {len(vectors)} vectors.")
    has_paths = "paths" in arrays and about.get("on_disk", True)
    return Embedding(
        name=str(path),
        vectors=vectors,
        indices=np.arange(len(vectors)),
        pictures=arrays["paths"].astype(str).tolist() if has_paths else None,
        properties=arrays.get("properties") if about else None,
        columns=about.get("columns", {}),
        skipped=tuple(Skipped(**entry) for entry in about.get("skipped", ())),
        origin=origin_in(about),
    )
