"""Ranks phrases for sets that hardly overlap, such as two cameras or two data sets.

There nearly every phrase separates the sides, by accident. What tells a real change from an accident is how far the
images' match with the phrase moves.
"""

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.features.vocabulary import DEFECTS
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.significance import LEVEL
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.candidates import RELATED, Candidates, trust_in_match
from stylediff.tasks.compare.choice import Choice, folded_names
from stylediff.tasks.compare.patterns import features
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.compare.testing import Tested

_SEPARATING = 0.65
_LEAST_MOVE = 0.04
_LEAST_PART_OF_FIRST = 0.3
_MOVES_TOGETHER = 0.5


def match_moves(words: Candidates, axes: Indices, sample: Sample) -> Floats:
    """How far each phrase's match moves between the sides, in cosine.

    A change of shape counts double: a new camera moves all images alike, but new content moves only some.
    """
    assert words.vocabulary is not None
    matches = sample.vectors @ words.vocabulary.meanings[axes].T
    a, b = matches[~sample.in_b], matches[sample.in_b]
    shift = np.square(a.mean(axis=0) - b.mean(axis=0))
    return np.asarray(np.sqrt(shift + 4 * (wasserstein(a, b, normalize=False) - shift).clip(0)))


def choose_far_apart(pool: Tested, sample: Sample, limit: int) -> list[Choice]:
    """Nothing unless some phrase about content nearly separates the sets."""
    words, rows = pool.candidates, np.flatnonzero((pool.patterns["shape"] == "shift") & (pool.p_values <= LEVEL))
    patterns = pool.patterns[rows]
    adjusted = Adjusted(features(words, patterns, sample), sample.unit_in_b)
    strengths = adjusted.strengths()
    axes, separates = patterns["axis"], strengths > _SEPARATING
    if words.vocabulary is None or all(words.vocabulary.topics[axis] == DEFECTS for axis in axes[separates]):
        return []
    trust = trust_in_match(words.match(axes, patterns["size"]))
    merit = match_moves(words, axes, sample) * trust**2
    waiting = np.argsort(-merit)[: np.count_nonzero(merit > max(_LEAST_MOVE, _LEAST_PART_OF_FIRST * merit.max()))]

    choices: list[Choice] = []
    while len(waiting) and len(choices) < limit:
        best = waiting[0]
        along = np.sign(adjusted.gaps * adjusted.gaps[best]) * adjusted.correlations(best)
        together = ((words.likeness(axes[best])[axes] > RELATED) | (along > _MOVES_TOGETHER))[waiting]
        group, waiting = waiting[together], waiting[~together]
        if separates[best]:  # Then all in the group moved, and the one that separates best is the truest name.
            near = group[merit[group] > 0.6 * merit[best]]
            best = near[(strengths * trust)[near].argmax()]
        folded = group[group != best]
        names = [words.axes.names[axis] for axis in axes[folded]]
        others = folded_names(names, adjusted.gaps[folded] * adjusted.gaps[best] > 0)
        choices.append(Choice(words, patterns[best], float(pool.p_values[rows[best]]), float(strengths[best]), *others))
    return choices
