"""The axes on which a difference is looked for.

They are chosen and weighted on the pooled images, without the sides, so the choice cannot cause a false alarm.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stylediff.base.arrays import Floats, Indices, standardized
from stylediff.data.properties import Properties
from stylediff.encoders.siglip import CALIBRATION
from stylediff.features.axes import Axes
from stylediff.features.file_properties import FORMAT_SUFFIX, property_scores
from stylediff.features.vocabulary import Vocabulary
from stylediff.tasks.compare.sample import Sample

Role = Literal["named", "unnamed", "file", "asked"]

POOR_MATCH, FAIR_MATCH, GOOD_MATCH = CALIBRATION.poor_match, CALIBRATION.fair_match, CALIBRATION.good_match
RELATED, SYNONYM = CALIBRATION.related, CALIBRATION.synonym
SMALLEST_MODE = 8
UNNAMED = "unnamed difference"


@dataclass(frozen=True, eq=False)
class Candidates:
    """`scores` is [images, axes]. Word axes have `matches`: in row k - 1, the mean match of their k best units."""

    role: Role
    axes: Axes
    scores: Floats
    vocabulary: Vocabulary | None = None
    matches: Floats | None = None
    sharpened: Floats | None = None
    drawn: bool = False

    @cached_property
    def standard(self) -> Floats:
        return standardized(self.scores)

    @property
    def for_rare_modes(self) -> Floats:
        return self.standard if self.sharpened is None else self.sharpened

    def match(self, axes: Indices, sizes: Indices) -> Floats:
        """How well each axis's name fits its best `sizes` units; size 0 stands for a broad difference."""
        if self.matches is None:
            return np.full(np.broadcast(axes, sizes).shape, GOOD_MATCH)
        return np.asarray(self.matches[np.minimum(sizes, len(self.matches)) - 1, axes])

    def broad_axes(self) -> Indices:
        """The axes whose names fit a tenth of the images or more."""
        axes = np.arange(len(self.axes))
        return axes[(self.match(axes, np.zeros_like(axes)) > POOR_MATCH) | (self.role == "asked")]

    def likeness(self, axis: int) -> Floats:
        """How near in meaning each axis's name is to this one's, up to 1."""
        if self.vocabulary is not None:
            cosines: Floats = self.vocabulary.meanings @ self.vocabulary.meanings[axis]
            return cosines
        formats = np.array([name.endswith(FORMAT_SUFFIX) for name in self.axes.names])
        return np.asarray(formats & formats[axis], np.float32)


def trust_in_match(match: Floats) -> Floats:
    """A phrase's gap counts for less the worse it fits its images."""
    return np.asarray(np.sqrt((match / GOOD_MATCH).clip(0, 1)))


def word_candidates(sample: Sample, vocabulary: Vocabulary, role: Role = "named") -> Candidates:
    """Of the vocabulary, the phrases that describe at least a few images. Asked phrases all stay."""
    matches = vocabulary.meanings @ sample.by_unit(sample.vectors).T
    matches.sort()
    best = matches[:, : -max(SMALLEST_MODE, matches.shape[1] // 10) - 1 : -1]
    kept = np.flatnonzero((best[:, :SMALLEST_MODE].mean(axis=1) > POOR_MATCH) | (role == "asked"))
    running_means = best[kept].cumsum(axis=1) / np.arange(1, best.shape[1] + 1)
    present = vocabulary.take(kept)
    return Candidates(role, present.axes, present.axes.scores(sample.vectors), present, running_means.T)


def file_candidates(properties: Properties) -> Candidates:
    varying = {name: values for name, values in property_scores(properties).items() if np.ptp(values) > 0}
    scores = np.array(list(varying.values())).reshape(len(varying), len(properties)).T
    return Candidates("file", Axes(list(varying)), scores)
