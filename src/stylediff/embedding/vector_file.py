"""Reads and writes files of vectors. docs/formats.md describes them."""

import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from stylediff.base.arrays import as_matrix, require_finite
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import replacing
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.encoders.protocol import Origin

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
    arrays: dict[str, Any] = {
        "paths": list(map(os.path.abspath, embedding.paths)) if on_disk else embedding.paths,
        "vectors": embedding.vectors,
        "stylediff": np.array(json.dumps(about).encode()),
    }
    if embedding.properties is not None:
        arrays["properties"] = embedding.properties
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def read_vectors(path: Path) -> Embedding:
    try:
        loaded = np.load(path, mmap_mode="r")
        if not isinstance(loaded, np.ndarray):
            with loaded:
                arrays = dict(loaded)
    except (ValueError, EOFError, zipfile.BadZipFile):
        raise StyleDiffError(f"{path} is damaged, or is not a NumPy file of plain numbers. Write it again.") from None
    if isinstance(loaded, np.ndarray):
        return Embedding.of_vectors(loaded, str(path))
    if "vectors" not in arrays:
        raise StyleDiffError(f"{path} has no array 'vectors'. Give a file from 'stylediff embed', or an .npy matrix.")

    about = json.loads(arrays["stylediff"].item()) if "stylediff" in arrays else {}
    if about.get("version", FORMAT_VERSION) > FORMAT_VERSION:
        raise StyleDiffError(f"{path} is in format {about['version']}, from a newer stylediff. Upgrade to read it.")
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
        origin=Origin(**about["encoder"]) if about.get("encoder") else None,
    )
