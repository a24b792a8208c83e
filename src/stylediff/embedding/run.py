"""Embeds the images that the cache lacks."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import chain

import numpy as np
from PIL import Image

from stylediff.base.arrays import Indices, blocks
from stylediff.base.errors import StyleDiffError
from stylediff.base.progress import with_progress
from stylediff.base.threads import threaded_map
from stylediff.embedding.cache import Entry, VectorCache, open_cache
from stylediff.embedding.embedded import Embedding, Skipped, picture_name
from stylediff.encoders.protocol import Encoder
from stylediff.images.decode import Decoded, Picture, UnreadableImage, decode, decode_picture, read_file
from stylediff.images.properties import PROPERTIES, measure
from stylediff.images.sources import Listing

Outcome = Entry | UnreadableImage


def embed_listing(listing: Listing, wanted: Indices, name: str, encoder: Encoder, threads: int | None) -> Embedding:
    """Embed the `wanted` entries, skipping and listing those that cannot be read."""
    pictures = [listing.pictures[index] for index in wanted]
    with open_cache(encoder.origin.key) as cache:
        outcomes: list[Outcome | None] = [_unchanged(picture, cache) for picture in pictures]
        if missing := [row for row, outcome in enumerate(outcomes) if outcome is None]:
            batches = ([pictures[row] for row in missing[part]] for part in blocks(len(missing), encoder.batch_size))
            work = threaded_map(lambda batch: _embed_batch(batch, encoder, cache), batches, threads)
            with closing(work):
                done = with_progress(chain.from_iterable(work), len(missing), f"Embedding {name}", "images")
                for row, outcome in zip(missing, done, strict=True):
                    outcomes[row] = outcome

    entries = {row: outcome for row, outcome in enumerate(outcomes) if isinstance(outcome, Entry)}
    skipped = tuple(
        Skipped(picture_name(pictures[row], wanted[row]), str(outcome))
        for row, outcome in enumerate(outcomes)
        if row not in entries
    )
    if not entries:
        raise StyleDiffError(f"No image in {name} can be read. The first is {skipped[0].path}: {skipped[0].reason}.")
    indices = wanted[list(entries)]
    vectors = np.frombuffer(bytearray().join(entry.vector for entry in entries.values()), np.float32)
    return Embedding(
        name=name,
        vectors=vectors.reshape(len(entries), -1),
        indices=indices,
        pictures=[pictures[row] for row in entries],
        properties=np.frombuffer(bytearray().join(entry.properties for entry in entries.values()), PROPERTIES),
        columns={column: [cells[index] for index in indices] for column, cells in listing.columns.items()},
        skipped=skipped,
        origin=encoder.origin,
    )


def _unchanged(picture: Picture, cache: VectorCache) -> Entry | None:
    if isinstance(picture, str):
        with suppress(OSError, ValueError):  # Reading the file will give the reason.
            return cache.by_path(picture, os.stat(picture))
    return None


def _embed_batch(pictures: Sequence[Picture], encoder: Encoder, cache: VectorCache) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    new: dict[int, tuple[bytes, Decoded]] = {}
    for row, picture in enumerate(pictures):
        try:
            digest, content = _read(picture, cache)
            if entry := cache.by_content(digest):
                outcomes[row] = entry
            else:
                new[row] = digest, content if isinstance(content, Decoded) else decode(content, encoder.decode_size)
        except UnreadableImage as reason:
            outcomes[row] = UnreadableImage(str(reason))  # Without its traceback, which holds the file's bytes.
    if new:
        vectors = encoder.encode([image.pixels for _, image in new.values()])
        for (row, (digest, image)), vector in zip(new.items(), vectors, strict=True):
            outcomes[row] = entry = Entry(vector.tobytes(), measure(image).tobytes())
            cache.add(digest, entry)
    return [outcomes[row] for row in range(len(pictures))]


def _read(picture: Picture, cache: VectorCache) -> tuple[bytes, bytes | Decoded]:
    """A digest of the content, and the content."""
    if isinstance(picture, Image.Image):
        image = decode_picture(picture)
        facts = f"{image.width} {image.height} {image.format} {image.jpeg_quality}"
        return hashlib.sha256(facts.encode() + image.pixels.tobytes()).digest(), image
    status, content = read_file(picture)
    digest = hashlib.sha256(content).digest()
    cache.note_content(picture, status, digest)
    return digest, content
