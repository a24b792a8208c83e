"""Array work on threads of our own, with BLAS kept to one.

BLAS's threads spin while they wait for each other, so on a busy machine every small product costs a turn of the
scheduler. Ours sleep, and also share out the steps between the products.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from stylediff.base.arrays import Floats, blocks
from stylediff.base.threads import Result, Task, threaded_map, usable_cores

# Each holds a block's temporary arrays, and all share the interpreter lock.
_MOST_THREADS = 8
# A smaller block of a product is not worth a thread.
_LEAST_ROWS, _LEAST_MULTIPLY_ADDS = 250, 2**27

# The limit is the whole process's, so only one thread at a time sets it and puts it back.
_holding, _holder = threading.Lock(), threading.local()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Within it, `array_map` and `product` use as many threads as BLAS had."""
    if not _holding.acquire(blocking=False):
        yield
        return
    try:
        blas = _libraries(len(sys.modules))
        _holder.threads = min([_MOST_THREADS, *(each.num_threads for each in blas.lib_controllers)])
        with blas.limit(limits=1):
            yield
    finally:
        _holder.threads = 1
        _holding.release()


def array_map(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`map` over the blocks of an array."""
    if len(tasks) < 2:
        return list(map(function, tasks))
    with one_blas_thread():
        threads = min(_threads(), usable_cores()) if _threads() > 1 else 1
        return list(threaded_map(function, tasks, threads) if threads > 1 else map(function, tasks))


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for large ones that may fall within `one_blas_thread`."""
    if _threads() == 1 or left.ndim < 2 or right.ndim < 2:
        return left @ right
    result = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    first, second, out = (left, right, result) if len(left) >= right.shape[1] else (right.T, left.T, result.T)
    parts = blocks(len(first), max(_LEAST_ROWS, _LEAST_MULTIPLY_ADDS // max(1, second.size)))
    array_map(lambda rows: np.matmul(first[rows], second, out=out[rows]), parts)
    return result


def _threads() -> int:
    return getattr(_holder, "threads", 1)


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Looked for again after any import, since NumPy and SciPy each bring their own."""
    return ThreadpoolController().select(user_api="blas")
