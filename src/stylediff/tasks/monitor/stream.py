"""A history's images as the judgement reads them."""

from collections.abc import Callable, Sequence

import numpy as np

from stylediff.base.arrays import Indices, random_rows
from stylediff.base.errors import refuse_first
from stylediff.embedding.embedded import Embedding
from stylediff.tasks.monitor.baseline import MOST_IMAGES, Baseline, parts_of
from stylediff.tasks.monitor.history import History
from stylediff.tasks.monitor.measures import blank_and_repeated
from stylediff.tasks.monitor.pool import Pool
from stylediff.tasks.monitor.records import Batch, Picture

Thumbnail = Callable[[Embedding, int], str]
"""The data URL of a row's image, or an empty text."""

# With fewer, not even a batch that shares nothing with the baseline would be sure to alarm.
_FEWEST_IMAGES = 20


class Stream:
    """Blank and repeated images are a matter of health, and are left out of all else.

    Where most of the baseline is `flat`, that is what the data is like, and no image counts as blank.
    """

    def __init__(self, history: History, thumbnail: Thumbnail) -> None:
        self.history, self._thumbnail = history, thumbnail
        first, self.watched = history.batches[: history.baseline], range(history.baseline, len(history.batches))
        self.flat = 2 * sum(batch.blank for batch in first) > sum(batch.images for batch in first)
        count = sum(map(self.trials, first))
        advice = f"It needs {_FEWEST_IMAGES}, and a few hundred to notice a small change."
        refuse_first((count < _FEWEST_IMAGES, f"The baseline has {count} distinct images that can be read. {advice}"))
        pool = self.pool(0, history.baseline - 1, MOST_IMAGES)
        if len(np.unique(pool.batches)) == 1 and history.parts is None:
            batches = (self.sound(place) for place in self.watched if self.trials(history.batches[place]))
            history.parts = parts_of(pool.images, next(batches, pool.images)).tolist()
        self.baseline = Baseline(pool, pool.batches if history.parts is None else np.array(history.parts))

    def trials(self, batch: Batch) -> int:
        return batch.images - batch.repeated - (0 if self.flat else batch.blank)

    def sound(self, place: int) -> Embedding:
        images = self.history.images(batch := self.history.batches[place])
        if self.trials(batch) == batch.images:
            return images
        blank, repeated = blank_and_repeated(images)
        return images.take(~repeated & (~blank | self.flat))

    def pool(self, first: int, last: int, at_most: int) -> Pool:
        """An even sample of these batches."""
        places = range(first, last + 1)
        part = min(1, at_most / max(1, sum(self.trials(self.history.batches[place]) for place in places)))
        sets = map(self.sound, places)
        return Pool.of([each.take(random_rows(len(each), int(np.ceil(part * len(each))))) for each in sets], first)

    def pictures(self, pool: Pool, rows: Indices | Sequence[int]) -> tuple[Picture, ...]:
        images, batches = pool.images, self.history.batches
        return tuple(
            Picture(images.path(row), batches[pool.batches[row]].source, self._thumbnail(images, row))
            for row in map(int, rows)
        )
