"""Progress with rate and time left, on stderr."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")


def with_progress(steps: Iterable[Step], total: int, label: str, unit: str) -> Iterator[Step]:
    """Silent for quick work, and sparing in a log file."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 5
    yield from tqdm(steps, label, total, unit=f" {unit}", delay=1, mininterval=interval, smoothing=0.05)
