"""Brings the sources into a history, embedding only what it lacks."""

import hashlib
import os
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.options import option
from stylediff.data.storage import absolute, stamp
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Opened, table_of
from stylediff.tasks.monitor.embedder import Embedder
from stylediff.tasks.monitor.history import History, Marks
from stylediff.tasks.monitor.measures import blank_and_repeated
from stylediff.tasks.monitor.pool import joined
from stylediff.tasks.monitor.records import Batch
from stylediff.tasks.monitor.times import cut_by_time

_DEFAULT_BASELINES = {"week": 4, "month": 3}
_DEFAULT_BASELINE = 7
# The last period is unfinished if its images stop this part of its length earlier than the baseline's do.
_EARLY_STOP = 0.25


def take_batches(history: History, sources: Sequence[Any], baseline: int | None, embed: Embedder) -> None:
    """The first source is the reference. A batch that has grown keeps its place, and one with other images is new."""
    stored = list(history.batches)
    later = stored[1:]
    for number, source in enumerate(sources):
        content = embed.open(source, f"batch {len(history.batches)}" if number else "the reference")
        origin = absolute(os.path.expanduser(source)) if isinstance(source, str | os.PathLike) else None
        earlier = [batch for batch in later if batch.origin == origin] if number else stored[:1]
        earlier, marks = earlier[-1:] if origin else earlier, _marks(content)
        same = next((each for each in earlier if origin and marks.all() and _equal(history.marks(each), marks)), None)
        if same is None:
            images = embed(content)
            batch = _record(images.name, images, origin=origin)
            if same := next((each for each in earlier if each.digest == batch.digest), None):
                history.note_marks(same, marks)
            elif earlier and not number:
                raise StyleDiffError(
                    f"This history began with another reference: {earlier[0].source}, as it was then. Give that, or "
                    f"another folder as {option('out')}."
                )
            elif origin and earlier and _has_most_of(images, history.images(earlier[-1])):
                _put(history, history.batches.index(earlier[-1]), batch, images, marks, replacing=True)
                later.remove(earlier[-1])
            else:
                _put(history, len(history.batches), batch, images, marks)
        if same and number:
            later.remove(same)
    history.source = history.batches[0].source
    _set_baseline(history, (history.baseline or 1) if baseline is None else 1 + baseline, 1)


def take_periods(history: History, source: Any, baseline: int | None, embed: Embedder) -> None:
    """Images that the source has dropped since an earlier run stay in their periods."""
    assert history.every is not None
    # A baseline that grew after an alarm would swallow the change.
    history.settled |= baseline is not None or bool(history.tracks)
    content = embed.open(source, "the images")
    marks = _marks(content)
    seen = np.concatenate([marks[:0], *map(history.marks, history.batches)])
    new = np.flatnonzero(~np.isin(marks, seen) | (marks == 0))
    content, marks = content.take(new), marks[new]
    cuts, undated = cut_by_time(table := table_of(content), history.every)
    if not cuts and not history.batches:
        raise StyleDiffError(
            f"No image in {table.name} has a date. Give a CSV with a column of ISO dates, photos with EXIF, or names "
            f"such as 2024-05-17_0830.jpg. For a video with no date, give a length such as {option('every', '30s')}."
        )
    history.source, history.undated = table.name, list(map(table.name_of, undated.tolist()))
    if isinstance(content, Embedding):
        history.undated += [entry.path for entry in content.skipped]
        content = replace(content, skipped=())
    for period, cut in cuts.items():
        images, own = embed(content.take(cut.rows)), marks[cut.rows]
        place = bisect([batch.period for batch in history.batches if batch.period], period)
        if not place or (old := history.batches[place - 1]).period != period:
            _put(history, place, _record(period.name, images, period=period, reach=cut.reach), images, own)
            continue
        images, own = _merged(history.images(old), old, images), np.union1d(history.marks(old), own)
        batch = _record(period.name, images, period=period, reach=max(cut.reach, old.reach))
        if batch.digest == old.digest:
            # The files were moved or touched.
            history.keep(old, images)
            history.note_marks(old, own)
        else:
            _put(history, place - 1, batch, images, own, replacing=True)
    default = min(_DEFAULT_BASELINES.get(history.every, _DEFAULT_BASELINE), max(1, len(history.batches) // 2))
    _set_baseline(history, baseline or (history.baseline if history.settled else default), 0)

    usual = float(np.median([batch.reach for batch in history.batches[: history.baseline]]))
    for place, batch in list(enumerate(history.batches))[history.baseline :]:
        if batch.unfinished != (batch is history.batches[-1] and batch.reach < usual - _EARLY_STOP):
            batch.unfinished = not batch.unfinished
            history.forget_verdicts(place)


def _set_baseline(history: History, count: int, references: int) -> None:
    given = len(history.batches) - references
    asked = option("baseline", count - references)
    refuse_first((count > len(history.batches), f"{asked} asks for more batches than the {given:,} that there are."))
    if count != history.baseline:
        history.baseline = count
        history.forget_verdicts(0)


def _put(history: History, place: int, batch: Batch, images: Embedding, marks: Marks, replacing: bool = False) -> None:
    history.keep(batch, images)
    history.note_marks(batch, marks)
    history.batches[place : place + replacing] = [batch]
    history.forget_verdicts(place)


def _record(source: str, images: Embedding, **known: Any) -> Batch:
    blank, repeated = (int(flags.sum()) for flags in blank_and_repeated(images))
    digest = hashlib.sha256(np.sort(_content_keys(images)).tobytes() + b"%d" % len(images.skipped)).hexdigest()
    return Batch(source, len(images), images.skipped, blank, repeated, digest, **known)


def _merged(old: Embedding, record: Batch, new: Embedding) -> Embedding:
    """A new image takes the place of an old one with its path, or with its file's name and its content."""

    def identities(images: Embedding) -> list[set[object]]:
        keyed = enumerate(zip(images.paths, _content_keys(images).tolist(), strict=True))
        on_disk = images.table.file_of
        return [{(os.path.basename(path), key), *[absolute(path)] * bool(on_disk(row))} for row, (path, key) in keyed]

    incoming = set().union(*identities(new), (absolute(entry.path) for entry in new.skipped))
    kept = old.take(np.array([incoming.isdisjoint(each) for each in identities(old)], bool))
    skipped = [entry for entry in record.skipped if absolute(entry.path) not in incoming]
    return replace(joined([kept, new]), skipped=(*skipped, *new.skipped))


def _has_most_of(images: Embedding, earlier: Embedding) -> bool:
    keys = np.unique(_content_keys(earlier))
    return bool(2 * np.isin(keys, _content_keys(images)).sum() > len(keys))


def _marks(content: Opened) -> Marks:
    """A number for each image that changes if the image can have, or 0 if only reading it can tell."""
    if isinstance(content, Embedding):
        named = zip(content.paths, _content_keys(content).tolist(), strict=True)
        return _hashes(f"{path} {key}".encode(errors="replace") for path, key in named)
    marks = np.zeros(len(content), np.uint64)
    for row in range(len(content)):
        item = content.item(row)
        if item.file and (version := stamp(item.file)):
            marks[row] = _hashes([f"{absolute(str(item.name))} {item.time} {version}".encode(errors="replace")])[0]
    return marks


def _equal(first: Marks, second: Marks) -> bool:
    return np.array_equal(np.sort(first), np.sort(second))


def _content_keys(images: Embedding) -> Marks:
    """From the sketches where there are any, because vectors differ slightly between machines."""
    return _hashes(
        row.tobytes() for row in (images.vectors if images.properties is None else images.properties["sketch"])
    )


def _hashes(contents: Iterable[bytes]) -> Marks:
    return np.frombuffer(b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in contents), np.uint64)
