"""The encoder's own space, with the few directions that dominate the sample played down."""

from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, standardized, unit_rows
from stylediff.base.blas import product
from stylediff.embedding.sample import Sample
from stylediff.search.design import Design
from stylediff.search.patterns import SMALLEST_MODE
from stylediff.stats.components import Whitener
from stylediff.stats.neighbours import nearest, squared_lengths

_FEEDBACK_UNITS = 20


class LatentSpace:
    def __init__(self, sample: Sample, design: Design) -> None:
        self._sample, self._design = sample, design
        self._whiten = Whitener(sample.centred)
        self._images = self._whiten(sample.centred)
        self._levelled = design.levelled(self._images)
        self.units = design.by_unit(self._levelled) - design.by_unit(self._levelled).mean(axis=0)

    def directions(self) -> Floats:
        """The leading components, and the directions toward tight groups of unusual images."""
        return np.vstack([self._whiten.directions, self._whiten(self._group_centres())])

    def tails(self, directions: Floats) -> Floats | None:
        """Scores with purer top ends, by pseudo-relevance feedback: images gain from looking like the best ones.

        A few strangers at the top decide whether a rare mode is significant.
        """
        if len(self.units) <= _FEEDBACK_UNITS or not len(directions):
            return None
        scores = standardized(product(self._images, self._whiten(directions).T))
        by_unit, units = self._design.by_unit(scores), self._design.units
        weights = (by_unit - np.partition(by_unit.T, -_FEEDBACK_UNITS - 1)[:, -_FEEDBACK_UNITS - 1]).clip(0)
        images, centres = unit_rows(self._levelled), unit_rows(self.units)
        own = np.einsum("ij,ij->i", images, centres[units])[:, None] * weights[units]
        return standardized(scores + 2 * standardized(product(images, product(centres.T, weights)) - own))

    def separator(self, targets: Floats) -> tuple[Floats, Floats]:
        """The direction that best predicts `targets`, one per unit; and scores that leave out each image's own unit."""
        targets, units = targets.astype(np.float32), self._design.units
        pull = targets @ self.units
        scores = self._images @ pull - np.einsum("ij,ij->i", self._levelled, self.units[units]) * targets[units]
        return self._whiten(pull[None]), scores[:, None]

    @cached_property
    def between_sides(self) -> tuple[Floats, Floats]:
        return self.separator(self._design.contrast)

    def _group_centres(self, seeds: int = 256, kept: int = 48) -> Floats:
        unusual = np.argsort(-squared_lengths(self.units))[:seeds]
        spread_out = np.arange(0, len(self.units), max(1, 2 * len(self.units) // seeds))
        points = unit_rows(self.units)
        members, _ = nearest(points[np.union1d(unusual, spread_out)], points, min(SMALLEST_MODE, len(points)))
        centres = points[members].mean(axis=1)
        taken = np.zeros(len(points), bool)
        chosen = []
        for group in np.argsort(-squared_lengths(centres)):
            if taken[members[group]].mean() < 0.5:
                taken[members[group]] = True
                chosen.append(group)
        distinct: Floats = centres[chosen[:kept]]
        return distinct
