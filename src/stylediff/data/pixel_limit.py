"""Pillow's limit on pixels is below what phones make, so ours stands in for it while we decode."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from stylediff.data.decoded import MOST_PIXELS

_lock = threading.Lock()
# What each open block found. The first is the program's own.
_earlier: list[int | None] = []


@contextmanager
def our_pixel_limit() -> Iterator[None]:
    """The limit is the whole process's. It is back once the last thread has left."""
    with _lock:
        _earlier.append(Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    try:
        yield
    finally:
        with _lock:
            Image.MAX_IMAGE_PIXELS = _earlier.pop()
