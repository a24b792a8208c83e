"""Searches two sets for distinct, significant differences."""

from dataclasses import dataclass, replace

import numpy as np

from stylediff.axes.file_properties import PIXEL_PROPERTIES
from stylediff.axes.space import Space
from stylediff.findings.candidates import Candidates, file_candidates, word_candidates
from stylediff.findings.distinct import Adjusted, Choice, choose_distinct
from stylediff.findings.own_space import OwnSpace
from stylediff.findings.patterns import features, plain_pattern
from stylediff.findings.results import Sensitivity
from stylediff.findings.sample import Sample
from stylediff.findings.testing import Test, Tested, run_test
from stylediff.stats.significance import LEVEL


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
        named = words if words and space.worded else Candidates("named", space.axes, space.axes.scores(sample.vectors))
        pools = [named, own_space.candidates()]
        if sample.properties is not None:
            pools.append(file_candidates(sample.properties))
    if space.asked:
        pools.append(word_candidates(sample, space.asked, "asked"))
    test = run_test(pools, own_space, sample)
    asked = [choice for pool in test.of("asked") for choice in _best_of_each_axis(pool, sample)]
    if own_space is None:
        return Search([], asked, None, test.sensitivity, words)

    content = choose_distinct(test.of("named", "unnamed"), sample, limit)
    remainder, explained = _remainder(content, own_space, test, sample)
    files = choose_distinct(test.of("file"), sample, limit)
    return Search(_merge([*content, *remainder], files, sample), asked, explained, test.sensitivity, words)


def _best_of_each_axis(pool: Tested, sample: Sample) -> list[Choice]:
    strengths = Adjusted(features(pool.candidates, pool.patterns, sample), sample.unit_in_b).strengths()
    choices = []
    for axis in range(len(pool.candidates.axes)):
        rows = np.flatnonzero(pool.patterns["axis"] == axis)
        significant = rows[pool.p_values[rows] <= LEVEL]
        best = significant[strengths[significant].argmax()] if len(significant) else rows[0]
        choices.append(Choice(pool.candidates, pool.patterns[best], float(pool.p_values[rows].min()), strengths[best]))
    return choices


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
    choice = Choice(separator, plain_pattern(0, "shift"), test.any_direction_p, float(1 - left / unexplained) ** 0.5)
    if not content or (explained < 0.5 and test.any_direction_p <= LEVEL and choice.strength * len(sides) ** 0.5 > 4):
        return [choice], 1.0 if content else None
    return [], explained


def _merge(content: list[Choice], files: list[Choice], sample: Sample) -> list[Choice]:
    """Interleave the two kinds by strength, and note where one may only be the other's effect."""
    following = []
    for file in list(files):
        if file.name in PIXEL_PROPERTIES and (cause := _cause(file, content, sample)):
            files.remove(file)
            following.append(replace(file, goes_with=cause.name))
    kept = []
    for choice in content:
        cause = _cause(choice, files, sample)
        if cause and choice.topic == "defects":
            files[files.index(cause)] = replace(cause, alike=(*cause.alike, choice.name))
        else:
            kept.append(replace(choice, goes_with=cause.name) if cause else choice)
    merged = []
    while kept and files:
        merged.append((files if files[0].strength > kept[0].strength else kept).pop(0))
    return [*merged, *kept, *files, *following]


def _cause(effect: Choice, causes: list[Choice], sample: Sample) -> Choice | None:
    """The first of `causes` that separates the sides about as well as `effect`, and accounts for most of its gap."""
    for cause in causes:
        table = np.corrcoef([sample.unit_in_b, effect.feature(sample), cause.feature(sample)])
        (with_effect, with_cause), between = table[0, 1:], table[1, 2]
        if abs(with_cause) > 0.85 * abs(with_effect) and with_cause * between / with_effect > 0.5:
            return cause
    return None
