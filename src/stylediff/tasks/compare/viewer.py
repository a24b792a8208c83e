"""A second look at the pictures behind a comparison, window by window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Indices, random_rows
from stylediff.base.options import option
from stylediff.base.progress import tell
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.embedding.windows import count_new, windows_of
from stylediff.encoders.protocol import WindowEncoder

# Sets whose typical frame is this long have detail that the whole image's vector misses.
LARGE_FRAME = 640
# Up to this many frames are each examined. Of more, a sample is, which adds a seventh to the time of 20,000.
MOST_EXAMINED, SAMPLE_EXAMINED = 700, 400
# So many new frames take long enough to say so first.
_LONG_WAIT = 60


@dataclass(frozen=True)
class Viewer:
    """A `glance` shows where in an example its finding is. A `close` look finds small things in large frames.

    `before_wait` is called if that will take long.
    """

    glance: WindowEncoder
    close: WindowEncoder | None
    threads: int | None = None
    before_wait: Callable[[], None] = lambda: None

    def looks_closely_at(self, a: Embedding, b: Embedding) -> bool:
        return self.close is not None and min(typical_length(a), typical_length(b)) >= LARGE_FRAME

    def examine(self, sample: Sample) -> tuple[Indices, NDArray[Any]]:
        """Rows of the sample, and their windows. A small side leaves its part to the other."""
        assert self.close is not None
        sizes = len(sample.a), len(sample.b)
        total = len(sample) if len(sample) <= MOST_EXAMINED else SAMPLE_EXAMINED
        rows = [random_rows(size, max(total // 2, total - other)) for size, other in (sizes, sizes[::-1])]
        if (new := count_new((sample.a, sample.b), rows, self.close)) >= _LONG_WAIT:
            self.before_wait()
            tell(f"Looking for small things in {new:,} large frames. {option('detail', 'fast')} leaves this out.")
        in_a, in_b = windows_of((sample.a, sample.b), rows, self.close, self.threads)
        pooled = np.concatenate([rows[0][in_a.read], sizes[0] + rows[1][in_b.read]])
        return pooled, np.concatenate([in_a.records, in_b.records])


def typical_length(images: Embedding) -> float:
    """Of the longer side, in pixels. It is 0 where there is no picture to look at."""
    if images.properties is None or images.table.items is None:
        return 0
    return float(np.median(np.maximum(images.properties["width"], images.properties["height"])))
