"""Finds near-duplicates, and tells copies of one picture from look-alikes.

Every bound is a ratio to how far an image is from unrelated ones near it, its "strangers". So the bounds hold for any
encoder and any variety of set, and the frames of a fixed camera, which are all equally alike, are not duplicates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, blocks, passing_blocks, random_rows
from stylediff.stats.alignment import Sketches, best_turns
from stylediff.stats.components import leading_components
from stylediff.stats.neighbours import closest, nearest, squared_lengths

# This far down an image's list of neighbours, a burst of its own has usually ended. Small sets look less far.
_STRANGER_RANKS = 12, 30
_REFERENCE_ROWS, _SEARCH_WIDTH = 2000, 48
# Bounds on a pair's squared distance, on its rings' mismatch and on its aligned mismatch, over its strangers'.
_SHORTLIST_BY_VECTOR, _RELATED_BY_VECTOR, _COPY_BY_VECTOR = 0.5, 0.3, 0.2
_SHORTLIST_BY_RINGS = 0.25
_RELATED_BY_PIXELS, _COPY_BY_PIXELS = 0.15, 0.1
# The mismatch that a copy can have: from saving it again, and from resampling it under a warp.
_SAVING_MISMATCH, _WARPING_MISMATCH = 0.001, 0.05
# Grey levels between two sketches of a frozen frame.
_FROZEN_LEVELS = 3


@dataclass(frozen=True, eq=False)
class Duplicates:
    """`pairs` [2, n] are dependent. The `copies` among them are one picture, and the `frozen` ones not even altered."""

    pairs: Indices
    copies: Mask
    frozen: Mask


@dataclass(frozen=True, eq=False)
class Images:
    """What is known of some images, to match them by."""

    vectors: Floats
    sketches: Sketches | None

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Indices) -> "Images":
        return Images(self.vectors[rows], self.sketches and self.sketches.take(rows))

    @staticmethod
    def joined(*parts: "Images") -> "Images":
        vectors, sketches = np.vstack([part.vectors for part in parts]), [p.sketches for p in parts if p.sketches]
        if len(sketches) < len(parts):
            return Images(vectors, None)
        pixels, aspects = (
            np.concatenate(each) for each in zip(*((s.pixels, s.aspects) for s in sketches), strict=True)
        )
        return Images(vectors, Sketches(pixels, aspects))


class Matcher:
    """Judges pairs against `images`: distinct ones, drawn from `count` in all."""

    def __init__(self, images: Images, count: int, coarse: bool = False) -> None:
        """`coarse` vectors drop the detail that tells like scenes apart, so with sketches those alone decide."""
        self._reference = images.take(random_rows(len(images), _REFERENCE_ROWS))
        self._mean = self._reference.vectors.mean(axis=0)
        self._unit = float(np.abs(self._reference.vectors - self._mean).max()) or 1.0
        self._points, self._count = self._centred(self._reference.vectors), count
        self._coarse = coarse and images.sketches is not None
        full_rank = min(int(np.clip(len(images) // 4, *_STRANGER_RANKS)), len(images) - 1)
        self._rank = min(max(4, full_rank * len(self._points) // len(images)), full_rank)

        some = random_rows(len(self._points), 200)
        neighbours, distances = nearest(self._points[some], self._points, full_rank + 1)
        self._rounding = 1e-6 * 2 * float(self._points.var(axis=0).sum()) + 1e-30
        self._usual = float(np.median(distances[:, self._rank])) + self._rounding
        # Squared distances grow as the rank to this power, which is 2 over the intrinsic dimension.
        nearer = max(1, round(0.83 * full_rank))
        spread = np.log((distances[:, -1] + self._rounding) / (distances[:, min(nearer, full_rank)] + self._rounding))
        self._growth = float(np.median(spread) / np.log(max(full_rank / nearer, 1.1)))
        if sketches := self._reference.sketches:
            far = best_turns(sketches.ring_spectra(some), sketches.ring_spectra(neighbours[:, -1]))[0]
            self._usual_rings = float(np.median(1 - far))

    def within(self, images: Images) -> Duplicates:
        """Each image with its few nearest, which is enough to chain a burst together."""
        pairs = np.unique(np.sort(self._candidates(images, images, 3), axis=0), axis=1)
        return self._judge(images, images, pairs[:, pairs[0] != pairs[1]])

    def across(self, queries: Images, points: Images) -> Indices:
        """[2, n]: the queries that are copies, each with one of its originals among the points."""
        found = self._judge(queries, points, np.unique(self._candidates(queries, points, 1), axis=1))
        pairs = found.pairs[:, found.copies]
        return pairs[:, np.unique(pairs[0], return_index=True)[1]]

    def _centred(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self._mean) / self._unit, np.float32)

    @cached_property
    def _projection(self) -> Floats:
        return leading_components(self._points[:500], _SEARCH_WIDTH, passes=1)[0].T

    def _descriptors(self, images: Images) -> list[Floats]:
        """Short vectors in which copies are neighbours. A turn can move a vector far, but not the rings' magnitudes."""
        short = np.vstack([self._centred(block) @ self._projection for _, block in passing_blocks(images.vectors)])
        return [short, *([images.sketches.ring_magnitudes()] if images.sketches else [])]

    def _candidates(self, queries: Images, points: Images, count: int) -> Indices:
        asked = self._descriptors(queries)
        offered = asked if points is queries else self._descriptors(points)
        found = np.hstack([closest(*pair, count) for pair in zip(asked, offered, strict=True)])
        return np.stack([np.repeat(np.arange(len(queries)), found.shape[1]), found.ravel()])

    def _judge(self, first: Images, second: Images, pairs: Indices) -> Duplicates:
        parts = [
            self._judge_block(first.take(pairs[0, part]), second.take(pairs[1, part]))
            for part in blocks(pairs.shape[1], 4096)
        ]
        related, copies, frozen = np.hstack([np.empty((3, 0), bool), *parts])
        return Duplicates(pairs[:, related], copies[related], frozen[related])

    def _judge_block(self, first: Images, second: Images) -> Mask:
        """For row i of both: whether they are related, copies, and frozen."""
        distances = squared_lengths(np.asarray((first.vectors - second.vectors) / self._unit, np.float32))
        shortlisted = near = distances < _SHORTLIST_BY_VECTOR * self._usual
        frozen = distances <= self._rounding
        if first.sketches and second.sketches:
            rings = 1 - best_turns(first.sketches.ring_spectra(), second.sketches.ring_spectra())[0]
            shortlisted = near | (rings < _SHORTLIST_BY_RINGS * self._usual_rings)
            levels = np.abs(first.sketches.pixels[near] - second.sketches.pixels[near].astype(np.int16))
            frozen[near] |= (levels.max(axis=(1, 2), initial=0) <= _FROZEN_LEVELS) & (not self._coarse)
        verdicts = np.tile(frozen, (3, 1))
        if len(rows := np.flatnonzero(shortlisted & ~frozen)):
            verdicts[:2, rows] = self._against_strangers(first.take(rows), second.take(rows), distances[rows])
        return verdicts

    def _against_strangers(self, first: Images, second: Images, distances: Floats) -> Mask:
        ends, count = Images.joined(first, second), len(first)
        far = nearest(self._centred(ends.vectors), self._points, self._rank + 1)[1]
        # A tight group far from everything is a rare kind of image, not a burst: hence the usual distance as a ceiling.
        apart = distances / (far[:, -1].reshape(2, -1).min(axis=0).clip(max=self._usual) + self._rounding)
        # In few dimensions close pairs are common. By chance, 5% of the images have one below this ratio.
        chance = 0.05 / (max(self._rank, 1) * self._count / len(self._points))
        related = (apart < min(_RELATED_BY_VECTOR, chance**self._growth)) & (not self._coarse)
        if ends.sketches is None:
            return np.stack([related, apart < min(_COPY_BY_VECTOR, (chance / self._count) ** self._growth)])

        mismatch, move = ends.sketches.align(np.arange(2 * count).reshape(2, -1))
        close = np.flatnonzero(mismatch < _RELATED_BY_PIXELS)
        usual = self._mismatch_with_strangers(ends.take(np.concatenate([close, close + count]))).reshape(2, -1).min(0)
        unlike = np.ones(count)
        unlike[close] = (mismatch[close] + _SAVING_MISMATCH) / (usual + _SAVING_MISMATCH)
        # Two shots of one object line up nearly as well as a warped copy does, but far worse than an unwarped one.
        explained = mismatch < _SAVING_MISMATCH + _WARPING_MISMATCH * move.clip(max=1) ** 2
        copies = (unlike < _COPY_BY_PIXELS) & (explained | (related & (mismatch < _WARPING_MISMATCH)))
        return np.stack([related | (unlike < _RELATED_BY_PIXELS), copies])

    def _mismatch_with_strangers(self, images: Images) -> Floats:
        """Here strangers are those of a like layout, which are the likeliest to line up by chance."""
        assert images.sketches and self._reference.sketches
        layouts = nearest(images.sketches.ring_magnitudes(), self._reference.sketches.ring_magnitudes(), self._rank + 1)
        both = Images.joined(images, self._reference.take(layouts[0][:, -1])).sketches
        assert both
        return both.align(np.arange(2 * len(images)).reshape(2, -1))[0]


def linked_groups(count: int, pairs: Indices) -> Indices:
    """A group number for each of `count` items, the same for all that a chain of pairs connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(pairs.shape[1]), (pairs[0], pairs[1])), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def row_keys(vectors: Floats) -> NDArray[np.int64]:
    """A hash of each row, which finds exact copies in one pass over a set of any size."""
    keys = [hash(row.tobytes()) for _, block in passing_blocks(vectors) for row in np.ascontiguousarray(block)]
    return np.array(keys, np.int64)
