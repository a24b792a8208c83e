"""The real images to choose among: one of each burst of near-duplicates, with the mass of them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.embedding.joining import joined
from stylediff.embedding.sample import Sample
from stylediff.grouping.copies import Copies
from stylediff.stats.duplicates import linked_groups
from stylediff.stats.neighbours import nearest
from stylediff.tasks.compare.search import Search

_SMALLEST_BURST, _LARGEST_BURST = 4, 30
# From a burst's centre, the nearest other image is at least this many times its members' squared distance away.
_CLEARANCE = 2.5
# A few consecutive frames drift too, and are still one picture.
_LONGEST_SHOT, _DRIFT = 10, 0.85


@dataclass(frozen=True, eq=False)
class Pool:
    """`rows` of the real set, each with the `mass` of its burst. Those that are `new` repeat no known image."""

    rows: Indices
    mass: Floats
    new: Mask


class Bursts:
    """Keeps track of which real images are still worth offering."""

    def __init__(self, search: Search) -> None:
        self._search, self._sample = search, search.context.sample
        self.spent = np.zeros(len(self._sample.whole[1]), bool)

    def pool(self, rows: Indices, mass: Floats, picked: Indices) -> Pool:
        """The first of `rows` in each burst stands for it."""
        bursts, known = self._bursts(rows, picked)
        _, first, inverse = np.unique(bursts, return_index=True, return_inverse=True)
        order, repeats = np.argsort(first), np.isin(bursts, known)
        self.spent[rows[repeats]] = True
        return Pool(rows[first[order]], np.bincount(inverse, mass)[order].astype(np.float64), ~repeats[first[order]])

    def _bursts(self, rows: Indices, picked: Indices) -> tuple[Indices, Indices]:
        """The bursts of these rows, and those of the development set and the picks."""
        dev, real = self._sample.whole
        if self._sample.is_whole:
            in_dev, in_real = self._sample.split(self._of_sample)
            return in_real[rows], np.concatenate([in_dev, in_real[picked]])
        # In a larger set, look for copies only among the images that could be picked.
        offered = real.take(rows)
        known = [
            side.take(np.unique(nearest(offered.vectors, side.vectors, 1)[0]))
            for side in (dev, real.take(picked))
            if len(side)
        ]
        sample = Sample.of(joined(known), offered, limit=len(dev) + len(real))
        in_known, in_offered = sample.split(_bursts_of(sample, Copies(sample)))
        return in_offered, in_known

    @cached_property
    def _of_sample(self) -> Indices:
        return _bursts_of(self._sample, self._search.copies)


def priority_sample(priorities: Floats, count: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Rows drawn in proportion to their priorities, and how many rows each stands for (Duffield et al., 2007)."""
    keys = priorities / (1 - rng.random(len(priorities)))
    order = np.argsort(-keys, kind="stable")[: np.count_nonzero(priorities)]
    rows, threshold = order[:count], keys[order[count:]].max(initial=0)
    return rows, np.maximum(1, threshold / priorities[rows])


def _bursts_of(sample: Sample, copies: Copies) -> Indices:
    """Near-duplicates also chain the frames of a recording, whose ends need not be alike. Those stay apart."""
    groups = _with_fragments_joined(copies.groups, sample.centred, sample.in_b)
    # A frozen stretch is one frame, however long it lasts.
    frames = np.sort(np.unique(copies.frozen_groups, return_index=True)[1])
    in_recording = _are_recordings(groups[frames], sample.centred[frames], groups.max() + 1)[groups]
    return np.where(in_recording, len(sample) + copies.frozen_groups, groups)


def _are_recordings(groups: Indices, vectors: Floats, count: int) -> Mask:
    """For each group: whether it is too long for a burst, runs on into other images, or drifts from first to last."""
    sizes = np.bincount(groups, minlength=count)
    recordings: Mask = sizes > _LARGEST_BURST
    if len(doubtful := np.flatnonzero((sizes >= _SMALLEST_BURST) & ~recordings & (sizes < len(groups)))):
        members = [vectors[groups == group] for group in doubtful]
        spreads = np.array([each.var(axis=0).sum() for each in members])
        centres = np.stack([each.mean(axis=0) for each in members])
        near, distances = nearest(centres, vectors, min(_LARGEST_BURST + 1, len(vectors)))
        outside = np.where(groups[near] == doubtful[:, None], np.inf, distances).min(axis=1)
        # Von Neumann's ratio, which is 1 where the order means nothing.
        steps = np.array([np.square(np.diff(each, axis=0)).sum() / len(each) / 2 for each in members])
        drifts = (sizes[doubtful] > _LONGEST_SHOT) & (steps < _DRIFT * spreads)
        recordings[doubtful] = (outside < _CLEARANCE * spreads) | drifts
    return recordings


def _with_fragments_joined(groups: Indices, vectors: Floats, in_real: Mask) -> Indices:
    """Where real images come in bursts, a small group is most likely a piece of the group nearest to it."""
    real_groups, real = groups[in_real], vectors[in_real]
    sizes = np.bincount(real_groups)
    usual = np.median(sizes[real_groups])
    fragments = np.flatnonzero((sizes > 0) & (sizes <= usual / 2))
    if not _SMALLEST_BURST <= usual <= _LARGEST_BURST or not len(fragments):
        return groups
    centres = np.stack([real[real_groups == fragment].mean(axis=0) for fragment in fragments])
    # One more than a fragment's size is enough to reach outside it.
    near = real_groups[nearest(centres, real, int(usual / 2) + 1)[0]]
    hosts = near[np.arange(len(near)), (near != fragments[:, None]).argmax(axis=1)]
    return linked_groups(groups.max() + 1, np.stack([fragments, hosts]))[groups]
