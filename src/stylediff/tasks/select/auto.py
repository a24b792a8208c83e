"""The default way to pick: every gap gets its part of the budget, and no pick repeats another."""

from collections.abc import Iterator, Sequence

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask, standardized
from stylediff.embedding.sample import Sample
from stylediff.grouping.copies import Copies
from stylediff.stats.duplicates import linked_groups
from stylediff.stats.neighbours import nearest
from stylediff.tasks.compare.search import Search
from stylediff.tasks.select.gaps import GapAxis

# How much an image's place on a gap's own axis counts beside its place on the overall difference.
_OWN_AXIS_FIRST, _OWN_AXIS_LATER = 0.3, 1.0
_FEWEST_SHORTLISTED = 2000
_SMALLEST_BURST = 4


def queues(gaps: Sequence[GapAxis], overall: GapAxis, k: int) -> list[Indices]:
    """For each gap its members, best first; last, every image by the overall difference."""
    ordered, total = [], sum(gap.size for gap in gaps) or 1
    # An image that fills two gaps is worth two picks.
    shared = overall.real + sum(gap.members for gap in gaps)
    for index, gap in enumerate(gaps):
        own = standardized(np.concatenate([gap.dev, gap.real]))[len(gap.dev) :]
        members = np.flatnonzero(gap.members)
        merit = shared + (_OWN_AXIS_LATER if index else _OWN_AXIS_FIRST) * own
        best_first = members[np.argsort(-merit[members], kind="stable")]
        ordered.append(_thinned(best_first, k * gap.size / total, gap.size * len(gap.real)))
    return [*ordered, np.argsort(-overall.real, kind="stable")]


def _thinned(best_first: Indices, quota: float, missing: float) -> Indices:
    """A few picks should be the surest. Hundreds should cover the surer half of the gap, not only its extreme."""
    stride = max(1, int(min(quota / 20, missing / 2 / max(quota, 1))))
    surer = best_first[: int(stride * quota)]
    return np.concatenate([*(surer[start::stride] for start in range(stride)), best_first[len(surer) :]])


def pick_distinct(ordered: Sequence[Indices], sizes: Sequence[float], search: Search, k: int) -> dict[int, int]:
    """Up to k picks, none a near-duplicate of another or of a development image."""
    sample = search.context.sample
    dev, real = sample.whole
    if sample.is_whole:
        groups = _with_fragments_joined(search.copies.groups, sample.centred, sample.in_b)
        return _take_turns(ordered, sizes, groups[len(dev) :], groups[: len(dev)], k)
    # In a larger set, look for copies only among the images that could be picked.
    reach = 2 * k + _FEWEST_SHORTLISTED
    while True:
        shortlist = np.array(list(_take_turns(ordered, sizes, np.arange(len(real)), np.arange(0), reach)))
        closest = np.unique(nearest(real.vectors[shortlist], dev.vectors, 1)[0])
        groups = Copies(Sample.of(real.take(shortlist), dev.take(closest), limit=len(real) + len(dev))).groups
        copies = np.full(len(real), -1)
        copies[shortlist] = groups[: len(shortlist)]
        picks = _take_turns([rows[copies[rows] >= 0] for rows in ordered], sizes, copies, groups[len(shortlist) :], k)
        if len(picks) == k or reach >= len(real):
            return picks
        reach *= 3


def _with_fragments_joined(groups: Indices, vectors: Floats, in_real: Mask) -> Indices:
    """Where real images come in bursts, a small group is most likely a piece of the group nearest to it."""
    real_groups, real = groups[in_real], vectors[in_real]
    sizes = np.bincount(real_groups)
    usual = np.median(sizes[real_groups])
    fragments = np.flatnonzero((sizes > 0) & (sizes <= usual / 2))
    if usual < _SMALLEST_BURST or not len(fragments):
        return groups
    centres = np.stack([real[real_groups == fragment].mean(axis=0) for fragment in fragments])
    # One more than a fragment's size is enough to reach outside it.
    near = real_groups[nearest(centres, real, int(usual / 2) + 1)[0]]
    hosts = near[np.arange(len(near)), (near != fragments[:, None]).argmax(axis=1)]
    return linked_groups(len(groups), np.stack([fragments, hosts]))[groups]


def _take_turns(
    ordered: Sequence[Indices], sizes: Sequence[float], copies: Indices, known: Indices, k: int
) -> dict[int, int]:
    """Rows of the real set with the queue of each: at most one per group of copies, and none from a `known` group.

    Turns go as seats do by Sainte-Laguë's rule, so every prefix of the picks is in proportion too.
    """
    used = set(known.tolist())
    waiting: dict[int, Iterator[int]] = {
        index: (row for row in map(int, rows) if copies[row] not in used) for index, rows in enumerate(ordered)
    }
    served = [0] * len(ordered)
    picks: dict[int, int] = {}
    while waiting and len(picks) < k:
        turn = max(waiting, key=lambda index: sizes[index] / (2 * served[index] + 1))
        if (row := next(waiting[turn], None)) is None:
            del waiting[turn]
        else:
            picks[row] = turn
            used.add(copies[row])
            served[turn] += 1
    return picks
