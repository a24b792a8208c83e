"""One batch of images, from their bytes to cache entries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from stylediff.base.arrays import Floats
from stylediff.data.decode import CHANGED, Decoded, decode, digest_of, load_item, short_digest
from stylediff.data.items import Item, Region
from stylediff.data.media import UnreadableImage
from stylediff.data.parts import PartReader, file_holding
from stylediff.data.properties import measure
from stylediff.data.storage import is_remote, stamp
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


class New(NamedTuple):
    """An image that the cache lacks."""

    digest: bytes
    content: Content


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


def cached_entry(item: Item, cache: VectorCache) -> Outcome | None:
    """Of a local file that has not changed since it was read."""
    return _by_path(item, cache, stamp(file_holding(file))) if (file := item.file) and not is_remote(file) else None


def embed_batch(items: Sequence[Item | Outcome | New], executor: Executor, cache: VectorCache) -> list[Outcome]:
    """Some of the items may have been looked up already."""
    found = [look_up(item, cache) if isinstance(item, Item) else item for item in items]
    new = [each.content for each in found if isinstance(each, New)]
    computed = executor.run(new) if new else Computed([])
    if computed.probe is not None:
        cache.adopt_probe(computed.probe)
    made, outcomes = iter(computed.outcomes), list[Outcome]()
    for each in found:
        if isinstance(each, New):
            outcome = next(made)
            outcomes.append(cache.add(each.digest, outcome) if isinstance(outcome, Entry) else outcome)
        else:
            outcomes.append(each)
    return outcomes


def look_up(
    item: Item, cache: VectorCache, parts: PartReader | None = None, at_least: int | None = None
) -> Outcome | New:
    """A decoded image is shrunk, to no side below `at_least`, since it may have to wait for its turn."""
    before = stamp(file_holding(item.file)) if item.file else None
    if before and (entry := _by_path(item, cache, before)):
        return entry
    try:
        whole = load_item(item, parts)
        digest = digest_of(whole) + (item.region.fragment.encode() if item.region else b"")
        cache.note_content(str(item.name), before, digest)
        if entry := cache.by_content(digest):
            return entry
        if isinstance(whole, bytes):
            return New(digest, Encoded(whole, item.region))
        return New(digest, _shrunk(decode(whole, region=item.region), at_least))
    except UnreadableImage as reason:
        return str(reason)


def _by_path(item: Item, cache: VectorCache, before: str | None) -> Outcome | None:
    entry = cache.by_path(str(item.name), before)
    return CHANGED if entry and item.digest and item.digest != short_digest(entry.digest) else entry


def _shrunk(image: Decoded, at_least: int | None) -> Decoded:
    factor = min(image.pixels.size) // at_least if at_least else 1
    return replace(image, pixels=image.pixels.reduce(factor)) if factor > 1 else image
