"""The best single estimate of the gap, which needs no significant finding."""

from collections.abc import Callable

import numpy as np

from stylediff.base.arrays import Floats, blocks, standardized
from stylediff.features.family import Context, Family
from stylediff.stats.neighbours import squared_lengths
from stylediff.tasks.select.gaps import OVERALL, GapAxis


def overall_gap(context: Context, phrases: Family | None) -> GapAxis:
    """The direction between the two means, and where there are phrases, their vote."""
    sample = context.sample
    centre = sample.vectors.mean(axis=0)
    usual_length = float(np.quantile(squared_lengths(sample.centred), 0.9)) + 1e-20

    def bearings(vectors: Floats) -> Floats:
        """A stray image is far along many directions, so past the usual length only its bearing counts."""
        centred = (vectors - centre) / sample.scale
        capped: Floats = centred / np.sqrt(np.maximum(1, squared_lengths(centred) / usual_length))[:, None]
        return capped

    values = _toward_real(bearings, context)
    if phrases and phrases.axes and phrases.presence and len(broad := np.flatnonzero(phrases.presence.graded)):
        axes, scores = phrases.axes.take(broad), phrases.scores[:, broad]
        mean, deviation = scores.mean(axis=0), scores.std(axis=0) + 1e-9
        values += _toward_real(lambda vectors: np.tanh((axes.scores(vectors) - mean) / deviation), context)
    values = standardized(values)
    dev, real = np.split(values, [len(sample.whole[0])])
    return GapAxis(OVERALL, dev, real)


def _toward_real(featurize: Callable[[Floats], Floats], context: Context) -> Floats:
    """Every image's place along the difference of the features' means."""
    sample, design = context.sample, context.design
    dev, real = (side.vectors for side in sample.whole)
    sides = np.where(design.unit_target, 1 / design.unit_counts[1], -1 / design.unit_counts[0]).astype(np.float32)
    searched = featurize(sample.vectors)
    units = design.by_unit(searched)
    direction = sides @ units
    if sample.is_whole:
        values = searched @ direction
    else:
        parts = (vectors[rows] for vectors in (dev, real) for rows in blocks(len(vectors), 8192))
        values = np.concatenate([featurize(part) @ direction for part in parts])
    # Left in, an image's own pull on the direction would make any two sets look apart.
    own_pull = np.einsum("ij,ij->i", searched, units[design.units]) * sides[design.units]
    values[sample.rows + len(dev) * sample.in_b] -= own_pull
    return standardized(values)
