"""Copies of one picture, within the sets and across them."""

from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.data.properties import Properties, is_blank, sketches
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.stats.alignment import Sketches
from stylediff.stats.duplicates import Duplicates, Images, Matcher, linked_groups, row_keys


class Copies:
    """Blank images all count as one picture, but never as an image that both sets have."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        sides = [side.properties for side in sample.whole if side.properties is not None]
        self._sketch_side = int(min(side["sketch_side"].min() for side in sides)) if len(sides) == 2 else None
        self.blank = blank_images(*sample.whole)
        self.keys = tuple(row_keys(side.vectors) for side in sample.whole)
        in_sample = sample.rows + len(sample.whole[0]) * sample.in_b
        blank, keys = np.concatenate(self.blank)[in_sample], np.concatenate(self.keys)[in_sample]
        _, first, inverse = np.unique(np.where(blank, 0, keys), return_index=True, return_inverse=True)
        self._exact = np.stack([np.arange(len(sample)), first[inverse]])
        self._distinct = np.sort(first[~blank[first]])

    @cached_property
    def groups(self) -> Indices:
        """A number for each image of the sample, which its near-duplicates share."""
        return self._linked(self._duplicates.pairs)

    @cached_property
    def frozen_groups(self) -> Indices:
        """The same for images that do not differ visibly."""
        return self._linked(self._duplicates.pairs[:, self._duplicates.frozen])

    def in_both(self) -> Indices:
        """[2, n]: rows of the whole of A, and the rows of the whole of B that are copies of them."""
        (a, b), (keys_a, keys_b) = self._sample.whole, self.keys
        originals = np.full(len(b), -1)
        rows_a, rows_b = np.arange(len(a)), np.arange(len(b))
        if self._sample.is_whole:
            # A copy is also a near-duplicate, and those are known.
            groups_a, groups_b = self._sample.split(self.groups)
            rows_a, rows_b = rows_a[np.isin(groups_a, groups_b)], rows_b[np.isin(groups_b, groups_a)]
        if self._matcher and len(rows_b):
            sides = b.take(rows_b), a.take(rows_a)
            copies, found = self._matcher.across(*(self._images(side.vectors, side.properties) for side in sides))
            originals[rows_b[copies]] = rows_a[found]
        known, first = np.unique(keys_a, return_index=True)
        places = np.searchsorted(known, keys_b).clip(max=len(known) - 1)
        originals = np.where(known[places] == keys_b, first[places], originals)
        rows = np.flatnonzero((originals >= 0) & ~self.blank[1] & ~self.blank[0][originals])
        return np.stack([originals[rows], rows])

    @cached_property
    def _pooled(self) -> Images:
        pooled = self._images(self._sample.vectors, self._sample.properties)
        return pooled if len(self._distinct) == len(pooled) else pooled.take(self._distinct)

    @cached_property
    def _matcher(self) -> Matcher | None:
        encoder, count = self._sample.a.encoder, sum(map(len, self._sample.whole))
        coarse = encoder is not None and encoder.family == "stylegan"
        return Matcher(self._pooled, count, coarse) if len(self._distinct) > 2 else None

    @cached_property
    def _duplicates(self) -> Duplicates:
        if self._matcher is None:
            return Duplicates(np.empty((2, 0), np.intp), np.empty(0, bool))
        return self._matcher.within(self._pooled)

    def _linked(self, pairs: Indices) -> Indices:
        return linked_groups(len(self._sample), np.hstack([self._exact, self._distinct[pairs]]))

    def _images(self, vectors: Floats, properties: Properties | None) -> Images:
        if properties is None or self._sketch_side is None:
            return Images(vectors, None)
        aspects = properties["width"] / properties["height"]
        return Images(vectors, Sketches(sketches(properties, self._sketch_side), aspects))


def blank_images(a: Embedding, b: Embedding) -> tuple[Mask, Mask]:
    """Where most images of both sets are that flat, it is what the data is like, and none counts."""
    if a.properties is not None and b.properties is not None:
        in_a, in_b = is_blank(a.properties), is_blank(b.properties)
        if min(in_a.mean(), in_b.mean()) <= 0.5:
            return in_a, in_b
    return np.zeros(len(a), bool), np.zeros(len(b), bool)
