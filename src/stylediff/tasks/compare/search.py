"""Searches two sets for distinct, significant differences."""

from dataclasses import dataclass

import numpy as np

from stylediff.features.space import Space
from stylediff.stats.significance import LEVEL
from stylediff.tasks.compare.asked import answer_asked
from stylediff.tasks.compare.candidates import Candidates, file_candidates, word_candidates
from stylediff.tasks.compare.choice import Choice
from stylediff.tasks.compare.distinct import choose_distinct
from stylediff.tasks.compare.far_apart import choose_far_apart
from stylediff.tasks.compare.kinds import merge_kinds
from stylediff.tasks.compare.own_space import OwnSpace
from stylediff.tasks.compare.patterns import plain_pattern
from stylediff.tasks.compare.results import Sensitivity
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.compare.testing import Test, run_test


@dataclass(frozen=True, eq=False)
class Search:
    """`choices` are in the order to report them. `explained` is the content choices' part of all that differs."""

    choices: list[Choice]
    asked: list[Choice]
    explained: float | None
    sensitivity: Sensitivity
    words: Candidates | None


def search(sample: Sample, space: Space, limit: int, only_asked: bool = False) -> Search:
    pools, own_space, words = [], None, None
    if not only_asked:
        own_space = OwnSpace(sample)
        words = word_candidates(sample, space.vocabulary) if space.vocabulary else None
        named = (
            own_space.sharpen(words)
            if words and space.worded
            else Candidates("named", space.axes, space.axes.scores(sample.vectors), drawn=space.drawn)
        )
        pools = [named, own_space.candidates()]
        if sample.properties is not None:
            pools.append(file_candidates(sample.properties))
    if space.asked:
        pools.append(word_candidates(sample, space.asked, "asked"))
    test = run_test(pools, own_space, sample)
    asked = [choice for pool in test.of("asked") for choice in answer_asked(pool, space, sample)]
    if own_space is None:
        return Search([], asked, None, test.sensitivity, words)

    content = [choice for pool in test.of("named") for choice in choose_far_apart(pool, sample, limit)]
    content = content or choose_distinct(test.of("named", "unnamed"), sample, limit)
    remainder, explained = _remainder(content, own_space, test, sample)
    files = choose_distinct(test.of("file"), sample, limit)
    return Search(merge_kinds([*content, *remainder], files, sample), asked, explained, test.sensitivity, words)


def _remainder(
    content: list[Choice], own_space: OwnSpace, test: Test, sample: Sample
) -> tuple[list[Choice], float | None]:
    """What still tells the sides apart, as a finding if it is most of the difference, and the part explained."""
    if not content and test.any_direction_p > LEVEL:
        return [], None
    sides = sample.unit_in_b - sample.unit_in_b.mean()
    known = np.column_stack([np.ones(len(sides)), *(choice.feature(sample) for choice in content)])
    residual = sides - known @ np.linalg.lstsq(known, sides)[0]
    separator = own_space.separator(residual)
    everything = np.column_stack([known, sample.by_unit(separator.standard)])
    left = np.square(sides - everything @ np.linalg.lstsq(everything, sides)[0]).sum()
    total, unexplained = np.square(sides).sum(), np.square(residual).sum()
    explained = float(np.clip((total - unexplained) / (total - left + 1e-12), 0, 1))
    strength = float(np.sqrt(max(0, unexplained - left) / (unexplained + 1e-12)))
    choice = Choice(separator, plain_pattern(0, "shift"), test.any_direction_p, strength)
    if not content or (explained < 0.5 and test.any_direction_p <= LEVEL and strength * len(sides) ** 0.5 > 4):
        return [choice], 1.0 if content else None
    return [], explained
