"""The batches and findings so far, in memory or in a folder. docs/monitor.md describes the folder."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError, require_known_format
from stylediff.base.files import replacing
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.embedding.npz import reading
from stylediff.embedding.vector_file import read_vectors, write_vectors
from stylediff.tasks.monitor.measures import Measure
from stylediff.tasks.monitor.pool import no_images
from stylediff.tasks.monitor.records import Batch, Episode, Picture, Track
from stylediff.tasks.monitor.times import Period

FOLDER, INDEX = "monitor-history", "index.json"
FORMAT_VERSION = 1
# A batch's files, and what a killed run was still writing.
_OURS = re.compile(r"\.?([0-9a-f]{32})\.[.a-z]+")

Marks = NDArray[np.uint64]


@dataclass(eq=False)
class History:
    """The first `baseline` batches are ordinary by definition. Unless cut by `every`, the very first is the reference.

    Those before `judged` have their verdicts. `parts` divide a baseline of one batch. Until it is `settled`, a baseline
    of periods grows with the stream.
    """

    every: str | None = None
    source: str = ""
    encoder: str | None = None
    baseline: int = 0
    settled: bool = False
    judged: int = 0
    parts: list[int] | None = None
    undated: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._folder: Path | None = None
        self._held: dict[str, Embedding] = {}

    @classmethod
    @contextmanager
    def open(cls, out: Path | None) -> Iterator["History"]:
        """One run at a time. Until `commit`, the folder's history stays as it was."""
        from filelock import FileLock, Timeout

        if out is None:
            yield cls()
            return
        (folder := out / FOLDER).mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / "lock").acquire(blocking=False)
        except Timeout:
            raise StyleDiffError(f"Another run is adding to {out}. Wait for it to end.") from None
        with lock:
            history = cls.read(out) if (folder / INDEX).exists() else cls()
            history._folder = folder
            yield history

    @classmethod
    def read(cls, out: Path) -> "History":
        index = out / FOLDER / INDEX
        try:
            stored = json.loads(index.read_bytes())
            require_known_format(stored.pop("version"), FORMAT_VERSION, index)
            del stored["generator"]
            records = {"batches": list(map(_batch, stored["batches"])), "tracks": list(map(_track, stored["tracks"]))}
            return cls(**stored | records)
        except StyleDiffError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StyleDiffError(
                f"{index} is damaged. Restore it, or give another folder as {option('out')}."
            ) from None

    def commit(self) -> None:
        if self._folder is None:
            return
        with replacing(self._folder / INDEX) as partial:
            partial.write_text(json.dumps({"generator": "stylediff", "version": FORMAT_VERSION, **asdict(self)}))
        live = {batch.file for batch in self.batches}
        for path in self._folder.iterdir():
            if (ours := _OURS.fullmatch(path.name)) and ours[1] not in live:
                path.unlink()

    def forget_verdicts(self, first: int) -> None:
        """Of the batches from this one on. A change of the baseline undoes them all."""
        if first < self.baseline:
            first, self.parts = 0, None
        self.judged = min(self.judged, first)
        for batch in self.batches[first:]:
            batch.changes = {}
        for track in self.tracks:
            kept = (each for each in track.episodes if each.detected < first)
            track.episodes = [replace(each, last=min(each.last, first - 1)) for each in kept]
            del track.counts[first:]
        self.tracks = [track for track in self.tracks if track.episodes]

    def keep(self, batch: Batch, images: Embedding) -> None:
        if self._folder and len(images):
            write_vectors(images, self._folder / f"{batch.file}.npz")
        # Pictures that are only in memory can still be shown by this run.
        if self._folder is None or (len(images) and images.table.items and images.table.file_of(0) is None):
            self._held[batch.file] = images

    def images(self, batch: Batch) -> Embedding:
        if batch.file in self._held:
            return self._held[batch.file]
        if not batch.images:
            return no_images(batch.source)
        assert self._folder is not None
        images = read_vectors(self._folder / f"{batch.file}.npz")
        return replace(images, table=replace(images.table, name=batch.source))

    def note_marks(self, batch: Batch, marks: Marks) -> None:
        self._write(batch, "seen", marks=marks)

    def marks(self, batch: Batch) -> Marks:
        """One for each file of the batch, as it was when last seen."""
        return self._read(batch, "seen").get("marks", np.empty(0, np.uint64))

    def hits(self, batch: Batch, cuts: Floats, count: Callable[[], Floats]) -> Floats:
        """What `count` gives, which is kept for as long as the `cuts` stay. Their last digits depend on the threads."""
        stored = self._read(batch, "hits")
        if stored and stored["cuts"].shape == cuts.shape and np.allclose(stored["cuts"], cuts, rtol=1e-4, atol=1e-5):
            return stored["hits"]
        self._write(batch, "hits", cuts=cuts, hits=(hits := count()))
        return hits

    def _write(self, batch: Batch, kind: str, **arrays: Any) -> None:
        if self._folder:
            with replacing(self._folder / f"{batch.file}.{kind}.npz") as partial:
                np.savez(partial, **arrays)

    def _read(self, batch: Batch, kind: str) -> dict[str, NDArray[Any]]:
        """These files only save time, so one that is lost is made again."""
        if self._folder:
            path = self._folder / f"{batch.file}.{kind}.npz"
            with suppress(FileNotFoundError, StyleDiffError), reading(path), np.load(path) as stored:
                return dict(stored)
        return {}


def _batch(stored: dict[str, Any]) -> Batch:
    stored["skipped"] = tuple(Skipped(**entry) for entry in stored["skipped"])
    stored["period"] = stored["period"] and Period(**stored["period"])
    return Batch(**stored)


def _track(stored: dict[str, Any]) -> Track:
    for episode in stored["episodes"]:
        episode |= {row: tuple(Picture(**each) for each in episode[row]) for row in ("before", "after")}
    stored["episodes"] = [Episode(**episode) for episode in stored["episodes"]]
    stored["measure"], stored["counts"] = Measure(**stored["measure"]), list(map(tuple, stored["counts"]))
    stored["typical"] = stored["typical"] and tuple(stored["typical"])
    return Track(**stored)
