"""Ranks several generated sets against one real set, and tests each difference."""

from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import NormalDist

from stylediff.embedding.embedded import Embedding
from stylediff.stats.frechet_noise import LEAST_IMAGES
from stylediff.tasks.score.inputs import ScoredSet
from stylediff.tasks.score.results import RankedScores, ScoreGap, Scores

_LEVEL = 0.05


def with_ranking_score(wanted: Collection[str], sets: Sequence[ScoredSet]) -> set[str]:
    """The Fréchet distance ranks the sets, unless KID was asked for without it and can be had."""
    has_kid = "kid" in wanted and all(isinstance(side, Embedding) for side in sets)
    return {*wanted} if has_kid else {*wanted, "fid"}


def at_one_size(generated: Sequence[ScoredSet]) -> tuple[list[ScoredSet], list[str]]:
    """With notes. Nearly every score depends on the size, so a smaller set would rank worse for that alone."""
    fewest = min(filter(None, map(len, generated)), default=None)
    cut = [side.sampled(fewest) if isinstance(side, Embedding) else side for side in generated]
    notes = []
    if any(side is not whole for side, whole in zip(cut, generated, strict=True)):
        notes.append(f"The generated sets differ in size, so {fewest:,} random images of each were scored.")
    if any(len(side) != fewest for side in cut):
        notes.append("Statistics of another or an unknown size cannot be cut to match. A smaller set scores worse.")
    return cut, notes


def rank(scores: Sequence[Scores], notes: Sequence[str]) -> RankedScores:
    by = "kid" if scores[0].frechet_distance is None else "fid"
    values = [each.kid.value if each.kid and by == "kid" else each.frechet_distance or 0.0 for each in scores]
    order = sorted(range(len(scores)), key=values.__getitem__)
    pairs, normal = list(combinations(order, 2)), NormalDist()
    # Bonferroni's correction, which lets the intervals and the tests agree.
    critical = normal.inv_cdf(1 - _LEVEL / 2 / len(pairs))

    def gap(better: int, worse: int) -> ScoreGap:
        value, (first, second) = values[worse] - values[better], (scores[i].influences.get(by) for i in (better, worse))
        if first is None or second is None:
            return ScoreGap(better, worse, value)
        error = second.less(first).error
        p_value = min(1.0, 2 * len(pairs) * normal.cdf(-value / error)) if error else float(value == 0)
        return ScoreGap(better, worse, value, value - critical * error, value + critical * error, p_value)

    gaps = tuple(gap(*pair) for pair in pairs)
    if any(each.p_value is None for each in gaps):
        notes = [*notes, f"A test needs {LEAST_IMAGES} images or more in each set, and generated statistics have none."]
    return RankedScores(tuple(scores), by, tuple(order), gaps, tuple(notes))
