"""The default way to pick: cover what the real set has and the development set lacks, in proportion to its mass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from stylediff.base.arrays import Floats, random_rows
from stylediff.stats.herding import Sphere, herd
from stylediff.tasks.compare.search import Search
from stylediff.tasks.select.demand import Demand
from stylediff.tasks.select.gaps import GapAxis
from stylediff.tasks.select.pool import Bursts, Pool, priority_sample

# A larger real set is served in stages, each from a new random pool of this size, of which it picks a part.
POOL_SIZE, _PART_PICKED = 4000, 8
# The first picks go to images that hardly any development image passes on a gap. This wish fades over some picks.
_SURENESS_POWER, _FADING_PICKS = 100, 8
# Only a finding that the development set all but lacks is as sure as the overall difference.
_WHOLLY_LACKING = 0.9


@dataclass(frozen=True, eq=False)
class Wanted:
    """For each real image: the part of its kind that the findings say is `lacking`, how `sure` it is to be in a gap,
    the user's `weights`, and its `priority` for a place in a pool.
    """

    lacking: Floats
    sure: Floats
    weights: Floats
    priority: Floats

    @classmethod
    def of(cls, gaps: Sequence[GapAxis], overall: GapAxis, weights: Floats) -> "Wanted":
        lacking, priority, sure = np.zeros(len(weights)), np.ones(len(weights)), overall.passed()
        for gap in gaps:
            lacking = np.maximum(lacking, gap.members * gap.excess)
            # A rare gap would have too few images in a plain random pool.
            priority += gap.members / max(gap.members.mean(), 1e-9) / (4 * len(gaps))
            sure = np.maximum(sure, gap.passed() * (gap.members & (gap.excess > _WHOLLY_LACKING)))
        return cls(lacking, sure, weights, weights * priority)


def pick_covering(search: Search, wanted: Wanted, earlier: int, k: int) -> list[int]:
    """Up to k rows of the real set. The last `earlier` development images are the picks of earlier rounds."""
    dev, real = (side.vectors for side in search.context.sample.whole)
    bursts, sphere, rng = Bursts(search), Sphere(dev, real), np.random.default_rng(0)
    reference = sphere(dev[random_rows(len(dev) - earlier, POOL_SIZE)])
    picks: list[int] = []
    while len(picks) < k and (priority := wanted.priority * ~bursts.spent).any():
        rows, mass = priority_sample(priority, POOL_SIZE, rng)
        heaviest = np.argsort(-wanted.weights[rows], kind="stable")
        pool = bursts.pool(rows[heaviest], mass[heaviest], np.array(picks, np.intp))
        labelled = sphere(np.vstack([dev[len(dev) - earlier :], real[picks]]))
        order = _herded(pool, sphere(real[pool.rows]), reference, labelled, wanted)
        if len(rows) == np.count_nonzero(priority):
            return [*picks, *islice(order, k - len(picks))]
        quota = int(np.clip(len(picks) // 4, pool.new.sum() // _PART_PICKED + 1, pool.new.sum() // 2 + 1))
        picks += islice(order, min(quota, k - len(picks)))
        bursts.spent[picks] = True
    return picks


def pick_highest(search: Search, scores: Floats, k: int) -> list[int]:
    """Up to k rows of the real set, by falling score."""
    bursts, best_first = Bursts(search), np.argsort(-scores, kind="stable")
    picks: list[int] = []
    for start in range(0, len(scores), POOL_SIZE):
        rows = best_first[start : start + POOL_SIZE]
        pool = bursts.pool(rows, np.ones(len(rows)), np.array(picks, np.intp))
        if len(picks := picks + pool.rows[pool.new].tolist()) >= k:
            break
    return picks[:k]


def _herded(pool: Pool, points: Floats, reference: Floats, labelled: Floats, wanted: Wanted) -> Iterator[int]:
    demand = Demand.of(points, pool.mass, reference, labelled, wanted.lacking[pool.rows])
    worth = demand.worth * wanted.weights[pool.rows]
    preference = _fading(np.where(pool.new, worth, -1), wanted.sure[pool.rows], len(labelled))
    return (int(pool.rows[index]) for index in herd(demand.kernel, demand.covered, pool.mass * worth, preference))


def _fading(worth: Floats, sure: Floats, done: int) -> Callable[[int], Floats]:
    return lambda step: worth * sure ** (_SURENESS_POWER * np.exp(-(((done + step) / _FADING_PICKS) ** 2)))
