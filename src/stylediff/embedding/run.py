"""Embeds the images that the cache lacks: in random order, alternating sides, so that any start is a sample."""

import math
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from stylediff.base.arrays import Indices, blocks
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.base.progress import tell, with_progress
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.data.items import Item, Table
from stylediff.data.parts import PartReader, split_part
from stylediff.data.storage import is_remote
from stylediff.embedding.batch import Executor, New, Outcome, cached_entry, embed_batch, local_executor, look_up
from stylediff.embedding.cache import DamagedCache, ForeignCache, VectorCache, open_cache
from stylediff.embedding.cluster import cluster_executor
from stylediff.embedding.collect import Collector
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.protocol import Encoder

Step = TypeVar("Step")

_SECONDS_TO_ESTIMATE, _LONG_RUN = 4, 60
# However short the time, fewer images a set would answer nothing.
_LEAST_IN_TIME = 16
# Under a time limit, each pass through a clip adds this much to the sample.
_GROWTH = 1.25


@dataclass(frozen=True)
class EmbedOptions:
    """How many images of each set to embed, for how long, and where."""

    sample: int | None = None
    time_limit: float | None = None
    threads: int | None = None
    scheduler: str | None = None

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


def embed_tables(tables: Sequence[Table], encoder: Encoder, options: EmbedOptions) -> list[Embedding]:
    """Images that cannot be read are skipped and listed."""
    try:
        return _embed(tables, encoder, options)
    except (DamagedCache, ForeignCache):
        return _embed(tables, encoder, options)


def _embed(tables: Sequence[Table], encoder: Encoder, options: EmbedOptions) -> list[Embedding]:
    with ExitStack() as stack:
        cache = stack.enter_context(open_cache(encoder.spec.key))
        sides = [stack.enter_context(Collector.open(table, options.sample)) for table in tables]
        for side in sides:
            for row in range(len(side)):
                if side.lacks(row) and (entry := cached_entry(side.table.item(row), cache)):
                    side.put(row, entry)
        if any(len(side.missing_turns()) for side in sides):
            # Threads that wait for a server leave their cores idle.
            remote = any(is_remote(table.name_of(0)) for table in tables)
            threads = options.threads or usable_cores() * (4 if remote else 1)
            running = (
                cluster_executor(options.scheduler, encoder)
                if options.scheduler
                else nullcontext(local_executor(encoder, threads))
            )
            _fill(sides, stack.enter_context(running), cache, options.time_limit, encoder.decode_size)
        if cache.dropped:
            warnings.warn(
                message := "The cache held vectors from a machine that computes differently, and has dropped them.",
                stacklevel=1,
            )
            raise ForeignCache(message)
        return [side.result(encoder.spec, cache.probe) for side in sides]


def _fill(
    sides: list[Collector], executor: Executor, cache: VectorCache, time_limit: float | None, at_least: int | None
) -> None:
    missing = [side.missing_turns() for side in sides]
    turns, owners = np.concatenate(missing), np.repeat(range(len(sides)), list(map(len, missing)))
    rows = np.concatenate([side.order[each] for side, each in zip(sides, missing, strict=True)])

    def item_of(job: int) -> Item:
        side: Collector = sides[owners[job]]
        return side.table.item(rows[job])

    # A clip or a Parquet file is quick to read only in its own order, and by one thread.
    in_order = np.array([bool(split_part(item_of(job).file or "")) for job in range(len(rows))])
    queue = np.lexsort((rows, owners, np.where(in_order, _passes(turns) if time_limit else 0, turns)))

    def gather(jobs: slice) -> list[Item | Outcome | New]:
        return [look_up(item_of(job), cache, parts, at_least) if in_order[job] else item_of(job) for job in queue[jobs]]

    deadline = time.monotonic() + (time_limit or math.inf)
    label = f"Embedding {sides[0].table.name}" if len(sides) == 1 else "Embedding"
    work, tasks = partial(embed_batch, executor=executor, cache=cache), blocks(len(queue), executor.batch_size)
    with PartReader() as parts, closing(threaded_map(work, map(gather, tasks), executor.threads)) as batches:
        outcomes = chain.from_iterable(batches)
        steps = outcomes if time_limit else _announced(outcomes, len(queue))
        with closing(with_progress(steps, len(queue), label, "images")) as done:
            for outcome, job in zip(done, queue, strict=False):
                if time.monotonic() > deadline and turns[job] >= _LEAST_IN_TIME:
                    break
                sides[owners[job]].put(int(rows[job]), outcome)


def _passes(turns: Indices) -> Indices:
    """The first turn of each one's pass."""
    starts = np.ceil(_LEAST_IN_TIME * _GROWTH ** np.arange(90)).astype(np.intp)
    return np.concatenate([[0], starts])[np.searchsorted(starts, turns, "right")]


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
