"""From any sources to embedded sets that can be compared with each other."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from PIL import Image

from stylediff.base.arrays import require_same_width
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.options import option
from stylediff.base.progress import tell
from stylediff.data.accounting import set_aside_line
from stylediff.data.items import Table
from stylediff.data.kinds import suffix_of
from stylediff.data.parts.stack import Stack
from stylediff.data.readers import read_table
from stylediff.data.storage import is_remote, open_file
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.given import given_vectors
from stylediff.embedding.looks import Looks, most_in_look
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.embedding.vector_file import VECTOR_SUFFIXES, read_vectors
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.probe import require_agreeing_probes
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import EncoderSpec

Source = PathLike | Embedding | Iterable[PathLike | Image.Image] | ArrayLike
Opened = Embedding | Table
"""A set that is embedded already, or one whose images are listed."""


def open_source(source: Any, label: str, fps: float | None = None) -> Opened:
    """Quick, except for a stream: no image is embedded yet. `label` names a source that has no path."""
    if isinstance(source, Embedding):
        return replace(source, table=source.table.renumbered())
    if isinstance(source, str | os.PathLike):
        name = os.path.expanduser(os.fspath(source))
        if suffix_of(name) in VECTOR_SUFFIXES and not _holds_images(name):
            if is_remote(name):
                raise StyleDiffError(f"Vectors are read from local files only. Download {name} first.")
            if os.path.isfile(name):
                return read_vectors(Path(name))
    elif (vectors := given_vectors(source, label)) is not None:
        return vectors
    if line := set_aside_line(table := read_table(source, label, fps)):
        tell(line)
    return table


def table_of(opened: Opened) -> Table:
    return opened.table if isinstance(opened, Embedding) else opened


def open_images(source: Any, label: str, fps: float | None = None) -> Table:
    """For work that needs the pixels. A vector file stands for the images that it was made from."""
    table = table_of(open_source(source, label, fps))
    if table.items is None:
        raise StyleDiffError(f"{table.name} holds vectors, and this needs images.")
    return table


def expected_shape(opened: Sequence[Opened], sample: int | None) -> list[int]:
    """Each set's number of images, then the vectors' width: the default encoder's, until one is known."""
    widths = [content.vectors.shape[1] for content in opened if isinstance(content, Embedding)]
    return [*(min(len(content), sample or len(content)) for content in opened), widths[0] if widths else 768]


def embed_opened(
    opened: Sequence[Opened], request: EncoderSpec, options: EmbedOptions, looks: Looks | None = None
) -> list[Embedding]:
    """Vectors that different encoders made are refused. Beside bare vectors, all count as bare."""
    stored = [content for content in opened if isinstance(content, Embedding)]
    if len(stored) == len(opened) and request == EncoderSpec():
        encoder = None
    else:
        encoder = load_encoder(request, stored[0].encoder if stored else None)
    _require_one_encoder(stored, encoder.spec.key if encoder else None, len(stored) < len(opened))

    def take(embedded: list[Embedding], size: int) -> None:
        assert looks is not None
        most = most_in_look(size)
        looks.take(_comparable(_merged(opened, embedded, min(most, options.sample or most))), size)

    return _comparable(embed_with(opened, encoder, options, looks and replace(looks, take=take)))


def embed_with(
    opened: Sequence[Opened], encoder: Encoder | None, options: EmbedOptions, looks: Looks | None = None
) -> list[Embedding]:
    """`looks` see only the sets that were not embedded already."""
    tables = [content for content in opened if isinstance(content, Table)]
    return _merged(opened, embed_tables(tables, encoder, options, looks) if tables and encoder else [], options.sample)


def _merged(opened: Sequence[Opened], embedded: list[Embedding], sample: int | None) -> list[Embedding]:
    """With each table's place taken by the next of the `embedded`."""
    fresh = iter(embedded)
    return [content.sampled(sample) if isinstance(content, Embedding) else next(fresh) for content in opened]


def _comparable(sets: list[Embedding]) -> list[Embedding]:
    require_agreeing_probes(*((embedding.name, embedding.probe) for embedding in sets))
    if len({embedding.encoder is None for embedding in sets}) > 1:
        return [replace(embedding, encoder=None, probe=None) for embedding in sets]
    return sets


def _holds_images(path: str) -> bool:
    with suppress(Exception), open_file(path) as file, closing(Stack(file)) as stack:  # Else its reader says why not.
        return "vectors" not in stack.arrays and any(len(array.shape) > 2 for array in stack.stacks.values())
    return False


def _require_one_encoder(stored: list[Embedding], wanted: str | None, beside_images: bool) -> None:
    for embedding in stored:
        require_same_width(stored[0].vectors, embedding.vectors)
        if embedding.encoder is None:
            if beside_images:
                raise StyleDiffError(
                    f"{embedding.name} holds vectors of unknown origin, so it cannot be compared with images. "
                    "Give vectors on both sides, or images or files from 'stylediff embed' on both."
                )
        elif (wanted := wanted or embedding.encoder.key) != embedding.encoder.key:
            raise StyleDiffError(
                f"{embedding.name} was made by the encoder {embedding.encoder.key}, but this run uses {wanted}. "
                f"Embed both sets with the same {option('space')}, {option('detail')} and {option('model')}, on "
                "the same kind of device and with one version of stylediff."
            )
