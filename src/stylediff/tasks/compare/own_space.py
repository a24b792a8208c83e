"""Directions in the encoder's own space, for differences that no axis names."""

from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats, standardized, unit_rows
from stylediff.features.axes import Axes
from stylediff.stats.components import Whitener
from stylediff.stats.neighbours import nearest, squared_lengths
from stylediff.tasks.compare.candidates import SMALLEST_MODE, UNNAMED, Candidates
from stylediff.tasks.compare.sample import Sample

_FEEDBACK_UNITS = 20


class OwnSpace:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._whiten = Whitener(sample.centred)
        self._images = self._whiten(sample.centred)
        self.units = sample.by_unit(self._images) - sample.by_unit(self._images).mean(axis=0)

    def candidates(self) -> Candidates:
        """The leading components, and the directions toward tight groups of unusual images."""
        directions = np.vstack([self._whiten.directions, self._whiten(self._group_centres())])
        return self._unnamed(directions, self._sample.centred @ directions.T)

    def sharpen(self, words: Candidates) -> Candidates:
        """Give phrases purer top ends, since a few strangers there decide whether a rare mode is significant.

        The set's commonest variations are played down, and images gain from looking like the phrase's best ones.
        """
        if len(self.units) <= _FEEDBACK_UNITS or not len(words.axes):
            return words
        scores = standardized(self._images @ self._whiten(words.axes.directions_of(np.arange(len(words.axes)))).T)
        by_unit, units = self._sample.by_unit(scores), self._sample.units
        weights = (by_unit - np.partition(by_unit.T, -_FEEDBACK_UNITS - 1)[:, -_FEEDBACK_UNITS - 1]).clip(0)
        images, centres = unit_rows(self._images), unit_rows(self.units)
        own = np.einsum("ij,ij->i", images, centres[units])[:, None] * weights[units]
        return replace(words, sharpened=standardized(scores + standardized(images @ (centres.T @ weights) - own)))

    def separator(self, targets: Floats) -> Candidates:
        """The direction that best predicts `targets`, one per unit. No image's score uses its own unit's target."""
        targets = targets.astype(np.float32)
        pull, units = targets @ self.units, self._sample.units
        scores = self._images @ pull - np.einsum("ij,ij->i", self._images, self.units[units]) * targets[units]
        return self._unnamed(self._whiten(pull[None]), scores[:, None])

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

    def _unnamed(self, directions: Floats, scores: Floats) -> Candidates:
        """From scores on the centred vectors. The long tail is where something is present, so that end is high."""
        centred = (scores - scores.mean(axis=0)).astype(np.float64)
        signs = np.where((centred * centred * centred).sum(axis=0) < 0, np.float32(-1), np.float32(1))
        factors = signs / np.linalg.norm(directions, axis=1).clip(1e-20)
        axes = Axes([UNNAMED] * len(directions), directions * factors[:, None])
        offsets = axes.scores(self._sample.vectors.mean(axis=0, dtype=np.float64))
        return Candidates("unnamed", axes, (scores * factors).astype(np.float64) * self._sample.scale + offsets)
