"""One batch of images, from their bytes to cache entries."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from stylediff.base.arrays import Floats
from stylediff.data.decode import Decoded, decode, decode_item
from stylediff.data.items import Item, Region
from stylediff.data.media import UnreadableImage
from stylediff.data.properties import measure
from stylediff.data.storage import is_remote, read_file, stamp
from stylediff.embedding.cache import Entry, VectorCache
from stylediff.encoders.probe import probe_of
from stylediff.encoders.protocol import Encoder


class Encoded(NamedTuple):
    """A file's bytes, and the part of its image to embed."""

    content: bytes
    region: Region | None


Content = Encoded | Decoded
Outcome = Entry | str
"""An image's entry, or the reason to skip it."""


class Computed(NamedTuple):
    """`probe` is that of the machine that ran the encoder, if it did run."""

    outcomes: list[Outcome]
    probe: Floats | None = None


@dataclass(frozen=True)
class Executor:
    """`run` is `compute`, here or on a cluster. `threads` of them are under way at once."""

    run: Callable[[Sequence[Content]], Computed]
    batch_size: int
    threads: int | None


def local_executor(encoder: Encoder, threads: int | None) -> Executor:
    return Executor(partial(compute, encoder), encoder.batch_size, threads)


def compute(encoder: Encoder, contents: Sequence[Content]) -> Computed:
    prepared, records = [], list[bytes | str]()
    for content in contents:
        try:
            image = (
                content
                if isinstance(content, Decoded)
                else decode(content.content, encoder.decode_size, content.region)
            )
        except UnreadableImage as reason:
            records.append(str(reason))
        else:
            prepared.append(encoder.prepare(image.pixels))
            records.append(measure(image).tobytes())
    vectors = iter(encoder.run(prepared) if prepared else ())
    outcomes = [record if isinstance(record, str) else Entry(next(vectors).tobytes(), record) for record in records]
    return Computed(outcomes, probe_of(encoder) if prepared else None)


def cached_entry(item: Item, cache: VectorCache) -> Entry | None:
    """Of a local file that has not changed since it was read."""
    return cache.by_path(str(item.name), stamp(file)) if (file := item.file) and not is_remote(file) else None


def embed_batch(items: Sequence[Item], executor: Executor, cache: VectorCache) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    new: dict[int, tuple[bytes, Content]] = {}
    for row, item in enumerate(items):
        try:
            found: Outcome | tuple[bytes, Content] = _look_up(item, cache)
        except UnreadableImage as reason:
            found = str(reason)
        if isinstance(found, Entry | str):
            outcomes[row] = found
        else:
            new[row] = found
    computed = executor.run([content for _, content in new.values()]) if new else Computed([])
    if computed.probe is not None:
        cache.adopt_probe(computed.probe)
    for (row, (digest, _)), outcome in zip(new.items(), computed.outcomes, strict=True):
        outcomes[row] = outcome
        if isinstance(outcome, Entry):
            cache.add(digest, outcome)
    return [outcomes[row] for row in range(len(items))]


def _look_up(item: Item, cache: VectorCache) -> Entry | tuple[bytes, Content]:
    """Its entry, or else its digest and content."""
    content: Content
    if item.file is not None:
        name, before = str(item.name), stamp(item.file)
        if entry := cache.by_path(name, before):
            return entry
        content = Encoded(read_file(item.file), item.region)
        digest = hashlib.sha256(content.content).digest() + (item.region.fragment.encode() if item.region else b"")
        cache.note_content(name, before, digest)
    else:
        content = decode_item(item)
        facts = f"{content.width} {content.height} {content.format} {content.jpeg_quality}"
        digest = hashlib.sha256(facts.encode() + content.pixels.tobytes()).digest()
    return cache.by_content(digest) or (digest, content)
