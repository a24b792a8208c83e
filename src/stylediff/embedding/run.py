"""Embeds the images that the cache lacks."""

import math
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from stylediff.base.arrays import blocks
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.base.progress import tell, with_progress
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.data.items import Item, Table
from stylediff.data.parts import PartReader
from stylediff.data.storage import is_remote
from stylediff.embedding.batch import Executor, New, Outcome, cached_entry, embed_batch, local_executor, look_up
from stylediff.embedding.cache import DamagedCache, ForeignCache, VectorCache, open_cache
from stylediff.embedding.cluster import cluster_executor
from stylediff.embedding.collect import Collector
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.jobs import Jobs, are_parts
from stylediff.embedding.looks import Looks, due_looks, most_in_look
from stylediff.encoders.protocol import Encoder

Step = TypeVar("Step")

_SECONDS_TO_ESTIMATE, _LONG_RUN = 4, 60
# However short the time, fewer images a set would answer nothing.
_LEAST_IN_TIME = 16
# Under a time limit, each pass through a clip adds a quarter to the sample.
_PASSES_IN_TIME = [math.ceil(_LEAST_IN_TIME * 1.25**step) for step in range(90)]
# Each look costs a pass, and one that takes more of a clip's frames than this decodes nearly all of them.
_DENSEST_PASS = 1 / 16
_RECALLED_AT_ONCE, _LONG_QUEUE, _FIRST_LOOKS = 2500, 2000, 3


@dataclass(frozen=True)
class EmbedOptions:
    """How many images of each set to embed, for how long, and where. The progress bar names the `activity`."""

    sample: int | None = None
    time_limit: float | None = None
    threads: int | None = None
    scheduler: str | None = None
    activity: str = "Embedding"

    def __post_init__(self) -> None:
        given = {option("sample"): self.sample, option("threads"): self.threads}
        refuse_first(
            *(
                (value is not None and value < 1, f"{name} must be 1 or more, not {value}.")
                for name, value in given.items()
            ),
            (
                self.time_limit is not None and not self.time_limit > 0,
                f"{option('time_limit')} must be above 0 seconds.",
            ),
        )


def embed_tables(
    tables: Sequence[Table], encoder: Encoder, options: EmbedOptions, looks: Looks | None = None
) -> list[Embedding]:
    """Images that cannot be read are skipped and listed."""
    try:
        return _embed(tables, encoder, options, looks)
    except (DamagedCache, ForeignCache):
        return _embed(tables, encoder, options, looks)


def _embed(tables: Sequence[Table], encoder: Encoder, options: EmbedOptions, looks: Looks | None) -> list[Embedding]:
    with ExitStack() as stack:
        cache = stack.enter_context(open_cache(encoder.spec.key))
        sides = [stack.enter_context(Collector.open(table, options.sample)) for table in tables]
        run = _Run(sides, encoder, options, looks, cache, stack)
        sizes, longest, known = run.look_sizes(), max(map(len, sides)), 0
        passes = _PASSES_IN_TIME if options.time_limit else sizes
        # Finding all of a large set in the cache takes seconds, which the first looks do not wait for.
        while sizes and known < longest and sum(len(side.missing_turns(known)) for side in sides) < _LONG_QUEUE:
            run.recall(known, known := known + _RECALLED_AT_ONCE)
        if sizes and known < longest:
            jobs = Jobs.of(sides, known, passes)
            if first := dict(islice(due_looks(sizes, jobs.turns).items(), _FIRST_LOOKS)):
                run.fill(jobs.take(slice(max(first))), first, is_start=True)
                sizes = [size for size in sizes if size > max(first.values())]
        run.recall(known, longest)
        jobs = Jobs.of(sides, longest, passes)
        run.fill(jobs, due_looks(sizes, jobs.turns))
        if cache.dropped:
            warnings.warn(
                message := "The cache held vectors from a machine that computes differently, and has dropped them.",
                stacklevel=1,
            )
            raise ForeignCache(message)
        return [side.result(encoder.spec, cache.probe) for side in sides]


@dataclass
class _Run:
    sides: list[Collector]
    encoder: Encoder
    options: EmbedOptions
    looks: Looks | None
    cache: VectorCache
    stack: ExitStack

    def look_sizes(self) -> list[int]:
        if self.looks is None or (self.options.time_limit or math.inf) < _LONG_RUN:
            return []
        in_passes = any(are_parts(side, side.order[: self.looks.sizes[0]]).any() for side in self.sides)
        largest = np.mean(list(map(len, self.sides))) * _DENSEST_PASS if in_passes else math.inf
        return [size for size in self.looks.sizes if size <= largest]

    def recall(self, start: int, end: int) -> None:
        """Takes what the cache holds of these turns."""
        for side in self.sides:
            for row in np.sort(side.order[start:end]).tolist():
                if side.lacks(row) and (entry := cached_entry(side.table.item(row), self.cache)):
                    side.put(row, entry)

    def fill(self, jobs: Jobs, due: Mapping[int, int], is_start: bool = False) -> None:
        """`due` has the size of each look, by how many jobs come before it. After a start, more jobs will follow."""
        self._look(due.get(0))
        if not (count := len(jobs.rows)):
            return

        def gather(some: slice) -> list[Item | Outcome | New]:
            owners, rows, _, is_part = jobs.take(some)
            items = (self.sides[owner].table.item(row) for owner, row in zip(owners, rows, strict=True))
            return [
                look_up(item, self.cache, parts, self.encoder.decode_size) if in_order else item
                for item, in_order in zip(items, is_part, strict=True)
            ]

        executor, deadline = self._executor, self._deadline
        label = self.options.activity + (f" {self.sides[0].table.name}" if len(self.sides) == 1 else "")
        work, tasks = partial(embed_batch, executor=executor, cache=self.cache), blocks(count, executor.batch_size)
        with PartReader() as parts, closing(threaded_map(work, map(gather, tasks), executor.threads)) as batches:
            outcomes = chain.from_iterable(batches)
            steps = outcomes if self.options.time_limit or is_start else _announced(outcomes, count)
            with closing(with_progress(steps, count, "Embedding a sample" if is_start else label, "images")) as done:
                for job, outcome in enumerate(done):
                    if time.monotonic() > deadline and jobs.turns[job] >= _LEAST_IN_TIME:
                        break
                    self.sides[jobs.owners[job]].put(int(jobs.rows[job]), outcome)
                    self._look(due.get(job + 1))

    def _look(self, size: int | None) -> None:
        # Once the cache has dropped another machine's vectors, the sides hold two kinds.
        if size and self.looks and not self.cache.dropped:
            sets = [side.so_far(most_in_look(size), self.encoder.spec, self.cache.probe) for side in self.sides]
            if all(sets):
                self.looks.take(list(filter(None, sets)), size)

    @cached_property
    def _deadline(self) -> float:
        return time.monotonic() + (self.options.time_limit or math.inf)

    @cached_property
    def _executor(self) -> Executor:
        if self.options.scheduler:
            return self.stack.enter_context(cluster_executor(self.options.scheduler, self.encoder))
        # Threads that wait for a server leave their cores idle.
        remote = any(is_remote(side.table.name_of(0)) for side in self.sides)
        return local_executor(self.encoder, self.options.threads or usable_cores() * (4 if remote else 1))


def _announced(steps: Iterator[Step], total: int) -> Iterator[Step]:
    """Says how long a long run will take, from its first seconds. The first step also loads the model."""
    yield next(steps)
    began = time.monotonic()
    for count, step in enumerate(steps, 1):
        yield step
        if (seconds := time.monotonic() - began) > _SECONDS_TO_ESTIMATE:
            if (left := seconds / count * (total - count)) > _LONG_RUN:
                tell(
                    f"Embedding {total:,} images will take about {math.ceil(left / 60):,} min. {option('sample')} or "
                    f"{option('time_limit')} gives an early answer, and a stopped run resumes."
                )
            break
    yield from steps
