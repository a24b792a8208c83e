"""Threads for work that releases the interpreter lock: decoding, inference, sorting."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_CGROUPS = Path("/sys/fs/cgroup")
_QUOTA_IN_VERSION_1 = "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"


def usable_cores() -> int:
    """Within a container's CPU set and quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.ceil(min([cores, *_quotas()])))


def _quotas() -> Iterator[float]:
    """In cores, of this process's control group and those above it."""
    groups = [_CGROUPS]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        groups += (_CGROUPS / group for group in (own, *own.parents))
    for files in (*([group / "cpu.max"] for group in groups), [_CGROUPS / name for name in _QUOTA_IN_VERSION_1]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                yield quota / period


def threaded_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`, with few tasks in flight, so that memory stays flat and Ctrl-C acts at once."""
    threads = threads or usable_cores()
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
