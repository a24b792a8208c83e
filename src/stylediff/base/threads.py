"""Threads for work that releases the interpreter lock: decoding, inference, sorting."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_CGROUPS = Path("/sys/fs/cgroup")
_QUOTA_IN_VERSION_1 = "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"
# Each holds a block's temporary arrays, and all share the interpreter lock.
_MOST_ARRAY_THREADS = 8
_holding_blas = threading.Lock()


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


def array_map(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`map` over blocks of an array, on as many threads as BLAS may use, while BLAS itself keeps to one.

    That also spreads the steps between the matrix products, and no thread spins while it waits for a busy core.
    """
    if len(tasks) < 2:
        return list(map(function, tasks))
    with one_blas_thread() as allowed:
        threads = min(allowed, _MOST_ARRAY_THREADS, usable_cores())
        return list(threaded_map(function, tasks, threads) if threads > 1 else map(function, tasks))


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Yields how many threads BLAS had. A small factorisation needs this: on a busy machine, each of its hundreds of
    steps would wait for a second core.
    """
    if not _holding_blas.acquire(blocking=False):
        yield 1
        return
    try:
        blas = _blas(len(sys.modules))
        allowed = min((each.num_threads for each in blas.lib_controllers), default=_MOST_ARRAY_THREADS)
        with blas.limit(limits=1):
            yield allowed
    finally:
        _holding_blas.release()


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> Any:
    """Looked for again after any import, since NumPy and SciPy each bring their own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
