"""Progress with rate and time left, on stderr. Silent for quick work, and sparing in a log file."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Step = TypeVar("Step")


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def tell(*lines: str) -> None:
    from tqdm import tqdm

    tqdm.write("\n".join(map(printable, lines)), file=sys.stderr)


def _bar(**options: Any) -> Any:
    from tqdm import tqdm

    return tqdm(delay=1, mininterval=0.2 if sys.stderr.isatty() else 5, smoothing=0.05, **options)


def with_progress(steps: Iterable[Step], total: int, label: str, unit: str) -> Generator[Step, None, None]:
    yield from _bar(iterable=steps, desc=label, total=total, unit=f" {unit}")


@contextmanager
def time_left(label: str, done: float) -> Iterator[Callable[[float, str], None]]:
    """For work that is not a count of things. Yields a function that takes the share done and a remark."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
    with _bar(desc=label, total=1, initial=min(done, 1), miniters=0, bar_format=layout) as bar:

        def show(share: float, remark: str) -> None:
            bar.set_postfix_str(remark, refresh=False)
            bar.update(min(share, 1) - 1e-9 - bar.n)

        yield show
