"""The images that count as ordinary, in parts whose differences from each other are ordinary too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_order
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.grouping.copies import Copies
from stylediff.grouping.groups import find_groups
from stylediff.stats.neighbours import distance_blocks
from stylediff.tasks.monitor.pool import Pool
from stylediff.tasks.monitor.times import cut_by_time

MOST_IMAGES = 5000
_FEWEST_PARTS, _MOST_PARTS = 5, 20
# A reference is cut by day if it has so many days, with typically so many images.
_FEWEST_DAYS, _FEWEST_A_DAY = 3, 20


@dataclass(frozen=True, eq=False)
class Baseline:
    """`parts` has a number for each image of the `pool`."""

    pool: Pool
    parts: Indices

    def novelty(self, images: Embedding) -> Floats:
        """The squared distance to the nearest image of the baseline; for its own, to the nearest of another part."""
        mean, points = self._centred
        own, nearest = images is self.pool.images, []
        for rows, distances in distance_blocks(points if own else images.vectors - mean, points):
            if own:
                distances[self.parts[rows, None] == self.parts] = np.inf
            nearest.append(distances.min(axis=1))
        return np.concatenate(nearest)

    def by_part(self) -> list[Indices]:
        return [np.flatnonzero(self.parts == part) for part in np.unique(self.parts)]

    @cached_property
    def _centred(self) -> tuple[Floats, Floats]:
        mean = self.pool.images.vectors.mean(axis=0)
        return mean, self.pool.images.vectors - mean


def parts_of(reference: Embedding, batch: Embedding) -> Indices:
    """For a baseline of one set: its days, or parts of about a `batch`'s size that keep related images together."""
    days, undated = cut_by_time(reference.table, "day")
    if len(days) >= _FEWEST_DAYS and np.median([len(day.rows) for day in days.values()]) >= _FEWEST_A_DAY:
        parts = np.zeros(len(reference), np.intp)
        for number, day in enumerate(days.values()):
            parts[day.rows] = number
        parts[undated] = np.arange(len(undated)) % len(days)
        return parts
    count = int(np.clip(round(len(reference) / len(batch)), _FEWEST_PARTS, _MOST_PARTS))
    sample = Sample.of(reference, batch.sampled(len(reference)))
    found, groups = np.unique(find_groups(sample, Copies(sample), None).numbers[~sample.in_b], return_inverse=True)
    if len(found) < count:
        # One recording: its stretches are the best that it has.
        return np.arange(len(reference)) * count // len(reference)
    return (random_order(len(found)) % count)[groups]
