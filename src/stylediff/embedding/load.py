"""From any sources to embedded sets that can be compared with each other."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from stylediff.base.arrays import random_rows, require_same_width
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.run import embed_listing
from stylediff.embedding.vector_file import VECTOR_SUFFIXES, read_vectors
from stylediff.encoders.choose import EncoderChoice
from stylediff.images.sources import Listing, list_images

Source = PathLike | Embedding | Iterable[PathLike | Image.Image] | ArrayLike


def open_source(source: Any, label: str) -> tuple[str, Embedding | Listing]:
    """Its name and content. Quick: no image is read yet."""
    if isinstance(source, Embedding):
        return source.name, replace(source, indices=np.arange(len(source)))
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return str(path), read_vectors(
            path
        ) if path.suffix.lower() in VECTOR_SUFFIXES and path.is_file() else list_images(path)
    return label, Embedding.of_vectors(source, label) if _holds_numbers(source) else list_images(source)


def expected_shape(opened: Sequence[tuple[str, Embedding | Listing]], sample: int | None) -> list[int]:
    """Each set's number of images, then the vectors' width: the default encoder's, until one is known."""
    widths = [content.vectors.shape[1] for _, content in opened if isinstance(content, Embedding)]
    return [*(min(len(content), sample or len(content)) for _, content in opened), widths[0] if widths else 768]


def embed_opened(
    opened: Sequence[tuple[str, Embedding | Listing]], choice: EncoderChoice, sample: int | None, threads: int | None
) -> list[Embedding]:
    """Vectors that different encoders made are refused. Beside bare vectors, all count as bare."""
    for option, value in ("--sample", sample), ("--threads", threads):
        if value is not None and value < 1:
            raise StyleDiffError(f"{option} must be 1 or more, not {value}.")
    stored = [content for _, content in opened if isinstance(content, Embedding)]
    if len(stored) == len(opened) and choice == EncoderChoice():
        encoder = None
    else:
        encoder = choice.encoder(stored[0].origin if stored else None)
    _require_one_encoder(stored, encoder.origin.key if encoder else None, len(stored) < len(opened))

    sets = []
    for name, content in opened:
        if isinstance(content, Embedding):
            sets.append(content.take(random_rows(len(content), sample)) if sample else content)
        elif encoder:
            sets.append(embed_listing(content, random_rows(len(content), sample), name, encoder, threads))
    if len({embedding.origin is None for embedding in sets}) > 1:
        return [replace(embedding, origin=None) for embedding in sets]
    return sets


def _holds_numbers(source: Any) -> bool:
    if isinstance(source, Sequence):
        return bool(source) and isinstance(source[0], Number | np.ndarray | list | tuple)
    return hasattr(source, "__array__") and np.asarray(source).dtype.kind not in "OSU"


def _require_one_encoder(stored: list[Embedding], wanted: str | None, beside_images: bool) -> None:
    for embedding in stored:
        require_same_width(stored[0].vectors, embedding.vectors)
        if embedding.origin is None:
            if beside_images:
                raise StyleDiffError(
                    f"{embedding.name} holds vectors of unknown origin, so it cannot be compared with images. "
                    "Give vectors on both sides, or images or files from 'stylediff embed' on both."
                )
        elif (wanted := wanted or embedding.origin.key) != embedding.origin.key:
            raise StyleDiffError(
                f"{embedding.name} was made by the encoder {embedding.origin.key}, but this run uses {wanted}. "
                "Embed both sets with the same --space, --detail and --model."
            )
