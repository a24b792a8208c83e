"""When a long run pauses, so that its caller can look at the sample so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import SEARCH_LIMIT

# A look takes time, so it must bridge a wait: of this many images to the run's end, and to the next look.
LEAST_TO_END, _LEAST_TO_NEXT = 500, 50
# A set that is embedded already may be this many times the other's size. More would add time and hardly any power.
_LARGEST_RATIO = 4


@dataclass(frozen=True)
class Looks:
    """When a random `size` images of each set are embedded, `take` may be called with the sets so far and that size."""

    sizes: Sequence[int]
    take: Callable[[list[Embedding], int], None]


def due_looks(sizes: Sequence[int], turns: Indices) -> dict[int, int]:
    """The sizes that are worth a look, by how many jobs come before each. `turns` are the jobs'."""
    due = [(int(np.flatnonzero(turns < size).max(initial=-1)) + 1, size) for size in sizes]
    due = [(done, size) for done, size in due if len(turns) - done >= max(LEAST_TO_END, size)]
    following = [*(done for done, _ in due[1:]), len(turns)]
    return {done: size for (done, size), then in zip(due, following, strict=False) if then - done >= _LEAST_TO_NEXT}


def most_in_look(size: int) -> int:
    """Images of one set."""
    return max(size, min(_LARGEST_RATIO * size, SEARCH_LIMIT))
