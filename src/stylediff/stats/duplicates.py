"""Finds near-duplicates, and tells copies of one picture from look-alikes.

Every bound is a ratio to how far an image is from unrelated ones near it, its "strangers". So the bounds hold for any
encoder and any variety of set, and the frames of a fixed camera, which are all equally alike, are not duplicates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, blocks, passing_blocks, random_rows
from stylediff.base.blas import one_blas_thread, product
from stylediff.stats.alignment import Sketches, best_turns
from stylediff.stats.neighbours import closest, nearest, squared_lengths

# This far down an image's list of neighbours, a burst of its own has usually ended. Small sets look less far.
_STRANGER_RANKS = 12, 30
_REFERENCE_ROWS, _UNPROJECTED, _SEARCH_WIDTH = 2000, 1000, 48
# Bounds on a pair's squared distance, on its rings' mismatch and on its aligned mismatch, over its strangers'.
_SHORTLIST_BY_VECTOR, _RELATED_BY_VECTOR, _COPY_BY_VECTOR = 0.45, 0.3, 0.2
_SHORTLIST_BY_BOTH = 0.13
_RELATED_BY_PIXELS, _COPY_BY_PIXELS = 0.15, 0.1
# The mismatch that a copy can have: from saving it again, and from resampling it under a warp.
_SAVING_MISMATCH, _WARPING_MISMATCH = 0.001, 0.05
# Grey levels between two sketches of a frozen frame.
_FROZEN_LEVELS = 3


@dataclass(frozen=True, eq=False)
class Duplicates:
    """`pairs` [2, n] are dependent, and the `frozen` ones among them do not differ visibly."""

    pairs: Indices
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


@dataclass(frozen=True, eq=False)
class _Described:
    """With short vectors and ring spectra, in which copies are neighbours. A turn moves only the first."""

    images: Images
    short: Floats
    spectra: NDArray[np.complex64] | None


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

        some = random_rows(len(self._points), 100)
        neighbours, distances = nearest(self._points[some], self._points, full_rank + 1)
        self._rounding = 1e-6 * 2 * float(self._points.var(axis=0).sum()) + 1e-30
        self._usual = float(np.median(distances[:, self._rank])) + self._rounding
        # Squared distances grow as the rank to this power, which is 2 over the intrinsic dimension.
        nearer = max(1, round(0.83 * full_rank))
        spread = np.log((distances[:, -1] + self._rounding) / (distances[:, min(nearer, full_rank)] + self._rounding))
        self._growth = float(np.median(spread) / np.log(max(full_rank / nearer, 1.1)))
        if sketches := self._reference.sketches:
            far = best_turns(sketches.ring_spectra(some), sketches.ring_spectra(neighbours[:, -1]))[0]
            self._usual_rings = float(np.median(1 - far)) + 1e-9

    @one_blas_thread()
    def within(self, images: Images) -> Duplicates:
        """Each image with its few nearest, which is enough to chain a burst together."""
        described = self._described(images)
        pairs = _distinct(np.sort(_candidates(described, described, 3), axis=0))
        pairs = pairs[:, pairs[0] != pairs[1]]
        related, frozen = self._judge(described, described, pairs, copies_only=False)
        return Duplicates(pairs[:, related], frozen[related])

    @one_blas_thread()
    def across(self, queries: Images, points: Images) -> Indices:
        """[2, n]: the queries that are copies, each with one of its originals among the points."""
        asked, offered = self._described(queries), self._described(points)
        pairs = _distinct(_candidates(asked, offered, 1))
        pairs = pairs[:, self._judge(asked, offered, pairs, copies_only=True)[0]]
        return pairs[:, np.unique(pairs[0], return_index=True)[1]]

    def _centred(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self._mean) / self._unit, np.float32)

    @cached_property
    def _projection(self) -> Floats:
        """Onto the span of some points, which leans toward the leading components."""
        some = self._points[random_rows(len(self._points), 500)]
        basis: Floats = np.linalg.qr(some.T @ (some @ some[:_SEARCH_WIDTH].T))[0]
        return basis

    @cached_property
    def _layouts(self) -> Floats:
        assert self._reference.sketches
        return self._reference.sketches.ring_magnitudes()

    def _described(self, images: Images) -> _Described:
        parts = (self._centred(block) for _, block in passing_blocks(images.vectors))
        short = np.vstack([part if self._count <= _UNPROJECTED else product(part, self._projection) for part in parts])
        return _Described(images, short, images.sketches.ring_spectra() if images.sketches else None)

    def _judge(self, first: _Described, second: _Described, pairs: Indices, copies_only: bool) -> tuple[Mask, Mask]:
        """Whether each pair is related, or with `copies_only` one picture; and whether it is frozen."""
        accepted, frozen = np.zeros((2, pairs.shape[1]), bool)
        # A projection only shortens distances, so this drops no near pair.
        least = squared_lengths(first.short[pairs[0]] - second.short[pairs[1]]) / self._usual
        rings = np.ones(pairs.shape[1])
        if first.spectra is not None and second.spectra is not None:
            for part in blocks(len(rings), 8192):
                correlations = best_turns(first.spectra[pairs[0, part]], second.spectra[pairs[1, part]])[0]
                rings[part] = (1 - correlations) / self._usual_rings
        possible = np.flatnonzero((least < _SHORTLIST_BY_VECTOR) | _may_align(least, rings))
        for rows in (possible[part] for part in blocks(len(possible), 4096)):
            one, other = first.images.take(pairs[0, rows]), second.images.take(pairs[1, rows])
            distances = squared_lengths(np.asarray((one.vectors - other.vectors) / self._unit, np.float32))
            apart = distances / self._usual
            frozen[rows] = distances <= self._rounding
            if one.sketches and other.sketches and not self._coarse:
                levels = np.abs(one.sketches.pixels - other.sketches.pixels.astype(np.int16)).max(axis=(1, 2))
                frozen[rows] |= (levels <= _FROZEN_LEVELS) & (apart < _RELATED_BY_VECTOR)
            left = np.flatnonzero((_may_align(apart, rings[rows]) | (apart < _RELATED_BY_VECTOR)) & ~frozen[rows])
            if len(left):
                ends = one.take(left), other.take(left)
                accepted[rows[left]] = self._beats_strangers(*ends, distances[left], copies_only)
        return accepted | frozen, frozen

    def _beats_strangers(self, first: Images, second: Images, distances: Floats, copies_only: bool) -> Mask:
        ends, count = Images.joined(first, second), len(first)
        far = nearest(self._centred(ends.vectors), self._points, self._rank + 1)[1]
        # A tight group far from everything is a rare kind of image, not a burst: hence the usual distance as a ceiling.
        apart = distances / (far[:, -1].reshape(2, -1).min(axis=0).clip(max=self._usual) + self._rounding)
        # In few dimensions close pairs are common. By chance, 5% of the images have one below this ratio.
        chance = 0.05 / (max(self._rank, 1) * self._count / len(self._points))
        related: Mask = (apart < min(_RELATED_BY_VECTOR, chance**self._growth)) & (not self._coarse)
        if ends.sketches is None:
            return apart < min(_COPY_BY_VECTOR, (chance / self._count) ** self._growth) if copies_only else related

        mismatch, move, unlike = np.ones((3, count))
        rows = np.flatnonzero(~related | copies_only)
        mismatch[rows], move[rows] = ends.sketches.align(np.stack([rows, rows + count]))
        # Two shots of one object line up nearly as well as a warped copy does, but far worse than an unwarped one.
        allowed = _SAVING_MISMATCH + _WARPING_MISMATCH * np.maximum(
            move.clip(max=1) ** 2, related & (apart < _COPY_BY_VECTOR)
        )
        close = np.flatnonzero(mismatch < (allowed if copies_only else _RELATED_BY_PIXELS))
        tried = np.stack([close, close + count][: 1 + copies_only])
        usual = self._mismatch_with_strangers(ends.take(tried.ravel())).reshape(tried.shape).min(axis=0)
        unlike[close] = (mismatch[close] + _SAVING_MISMATCH) / (usual + _SAVING_MISMATCH)
        return np.asarray(unlike < _COPY_BY_PIXELS if copies_only else related | (unlike < _RELATED_BY_PIXELS))

    def _mismatch_with_strangers(self, images: Images) -> Floats:
        """Here strangers are those of a like layout, which are the likeliest to line up by chance."""
        assert images.sketches
        layouts = nearest(images.sketches.ring_magnitudes(), self._layouts, self._rank + 1)
        both = Images.joined(images, self._reference.take(layouts[0][:, -1])).sketches
        assert both
        return both.align(np.arange(2 * len(images)).reshape(2, -1))[0]


def _may_align(apart: Floats, rings: Floats) -> Mask:
    """A turn leaves the rings alike, however far it moves the vector. A crop changes both somewhat."""
    return np.asarray(apart.clip(max=2) * rings < _SHORTLIST_BY_BOTH)


def _candidates(queries: _Described, points: _Described, count: int) -> Indices:
    found = closest(queries.short, points.short, count)
    if queries.spectra is not None and points.spectra is not None:
        asked, offered = (np.abs(each).reshape(len(each), -1) for each in (queries.spectra, points.spectra))
        found = np.hstack([found, closest(asked, offered, count)])
    return np.stack([np.repeat(np.arange(len(found)), found.shape[1]), found.ravel()])


def _distinct(pairs: Indices) -> Indices:
    """Sorted. As single numbers, pairs sort ten times quicker than as columns."""
    base = pairs.max(initial=0) + 1
    return np.stack(np.divmod(np.unique(pairs[0] * base + pairs[1]), base))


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
