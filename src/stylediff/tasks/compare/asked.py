"""An answer for each phrase that the user asked about."""

import numpy as np

from stylediff.features.space import Space
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.significance import LEVEL
from stylediff.tasks.compare.candidates import POOR_MATCH
from stylediff.tasks.compare.choice import Choice
from stylediff.tasks.compare.patterns import features
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.compare.testing import Tested

_PART_OF_BEST = 0.85


def answer_asked(pool: Tested, space: Space, sample: Sample) -> list[Choice]:
    """Any real difference moves every axis a little, even "zebra" among clothes.

    So a phrase that fits no image counts only if it follows the difference about as well as the best of all phrases,
    as that of a small object does.
    """
    assert space.vocabulary
    every_phrase = Adjusted(sample.by_unit(space.vocabulary.axes.scores(sample.vectors)), sample.unit_in_b)
    strengths = Adjusted(features(pool.candidates, pool.patterns, sample), sample.unit_in_b).strengths()
    fits = pool.candidates.match(pool.patterns["axis"], pool.patterns["size"]) > POOR_MATCH
    p_values = np.where(fits | (strengths > _PART_OF_BEST * every_phrase.strengths().max()), pool.p_values, 1)
    choices = []
    for axis in range(len(pool.candidates.axes)):
        rows = np.flatnonzero(pool.patterns["axis"] == axis)
        significant = rows[p_values[rows] <= LEVEL]
        best = significant[strengths[significant].argmax()] if len(significant) else rows[0]
        choices.append(Choice(pool.candidates, pool.patterns[best], float(p_values[rows].min()), strengths[best]))
    return choices
