"""The best single estimate of the gap, which needs no significant finding."""

from collections.abc import Callable

import numpy as np

from stylediff.base.arrays import Floats, blocks, standardized
from stylediff.stats.neighbours import squared_lengths
from stylediff.tasks.compare.candidates import Candidates
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.select.gaps import OVERALL, GapAxis


def overall_gap(dev: Floats, real: Floats, sample: Sample, words: Candidates | None) -> GapAxis:
    """The direction between the two means, and where there are phrases, their vote."""
    centre = sample.vectors.mean(axis=0)
    usual_length = float(np.quantile(squared_lengths(sample.centred), 0.9)) + 1e-20

    def bearings(vectors: Floats) -> Floats:
        """A stray image is far along many directions, so past the usual length only its bearing counts."""
        centred = (vectors - centre) / sample.scale
        capped: Floats = centred / np.sqrt(np.maximum(1, squared_lengths(centred) / usual_length))[:, None]
        return capped

    values = _toward_real(bearings, dev, real, sample)
    if words is not None and len(broad := words.broad_axes()):
        axes, scores = words.axes.take(broad), words.scores[:, broad]
        mean, deviation = scores.mean(axis=0), scores.std(axis=0) + 1e-9
        values += _toward_real(lambda vectors: np.tanh((axes.scores(vectors) - mean) / deviation), dev, real, sample)
    values = standardized(values)
    return GapAxis(OVERALL, values[: len(dev)], values[len(dev) :])


def _toward_real(featurize: Callable[[Floats], Floats], dev: Floats, real: Floats, sample: Sample) -> Floats:
    """Every image's place along the difference of the features' means."""
    sides = np.where(sample.unit_in_b, 1 / sample.unit_counts[1], -1 / sample.unit_counts[0]).astype(np.float32)
    searched = featurize(sample.vectors)
    units = sample.by_unit(searched)
    direction = sides @ units
    if len(searched) == len(dev) + len(real):
        values = searched @ direction
    else:
        parts = (vectors[rows] for vectors in (dev, real) for rows in blocks(len(vectors), 8192))
        values = np.concatenate([featurize(part) @ direction for part in parts])
    # Left in, an image's own pull on the direction would make any two sets look apart.
    own_pull = np.einsum("ij,ij->i", searched, units[sample.units]) * sides[sample.units]
    values[sample.rows + len(dev) * sample.in_b] -= own_pull
    return standardized(values)
