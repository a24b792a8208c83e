"""The shares that the detector watches: of images past a few levels of the baseline, on every feature."""

import numpy as np

from stylediff.base.arrays import Floats, Mask, blocks
from stylediff.embedding.embedded import Embedding
from stylediff.features.space import Space
from stylediff.stats.overdispersion import Tally
from stylediff.stats.sequential import ChangeDetector
from stylediff.tasks.monitor.baseline import Baseline
from stylediff.tasks.monitor.measures import DIRECTION, NOVELTY, PROPERTIES, Measure, property_scores

# The part of the baseline that is past each level. Before these comes a fence, far beyond the bulk, as Tukey's is.
_TAILS = (0, 0.005, 0.02, 0.1, 0.4)
RARE_LEVELS = 3
# Priors steer the power. What novelty shows best is a change of the whole scene. benchmarks/monitor.py
_LEVEL_PRIORS, _NOVELTY_PRIORS = (0.7, 0.2, 0.2, 0.15, 0.1, 0.1), (0.02, 0.02, 0.02, 0.02, 0.04, 0.13)
_AXES_PRIOR, _PROPERTIES_PRIOR = 0.7, 0.05
# Only an axis with this share of images past its fence has enough to raise a false alarm there. As in Tarone's
# correction, the prior is divided by the number of those, though by no less than this part of all.
_LIVE_SHARE, _FEWEST_LIVE = 0.004, 0.03


class Columns:
    """The features are the space's axes and the file properties, with both ends of all but phrases; and novelty."""

    def __init__(self, baseline: Baseline, space: Space) -> None:
        self._baseline, self._axes, images = baseline, space.axes, baseline.pool.images
        self._axis_signs = (1,) if space.axes_are_phrases else (1, -1)
        self._axis_count = len(self._axis_signs) * len(self._axes)
        self._properties = [name for name in PROPERTIES if not np.isnan(property_scores(images, name)).any()]
        scores = self.scores(images)
        ordered = np.sort(scores.T)

        def level(tail: float) -> Floats:
            return ordered[:, -1 - int(tail * len(scores))]

        self.cuts = np.stack([level(0.01) + 1.5 * (level(0.01) - level(0.1)), *map(level, _TAILS)])
        self._usual = sum((Tally.of(self._past(scores[rows]), len(rows)) for rows in baseline.by_part()), Tally())

    def detector(self, first: int) -> ChangeDetector:
        properties = 2 * len(self._properties)
        priors = [_AXES_PRIOR / self._axis_count, _PROPERTIES_PRIOR / max(properties, 1)]
        weights = np.outer(_LEVEL_PRIORS, np.repeat(priors, [self._axis_count, properties]))
        weights[0, : self._axis_count] /= max(
            float(np.mean(self._usual.shares[0, : self._axis_count] >= _LIVE_SHARE)), _FEWEST_LIVE
        )
        # The baseline's own images have fewer to be near, so new ones are a little less novel.
        is_novelty: Mask = np.arange(self.cuts.shape[1]) == self.cuts.shape[1] - 1
        return ChangeDetector(self._usual, np.column_stack([weights, _NOVELTY_PRIORS]), is_novelty, first)

    def scores(self, images: Embedding) -> Floats:
        """[images, features]"""
        axes, properties = (
            self._axes.scores(images.vectors),
            [property_scores(images, name) for name in self._properties],
        )
        ends = [*(sign * axes for sign in self._axis_signs), *properties, *(-each for each in properties)]
        return np.column_stack([*ends, self._baseline.novelty(images)]).astype(np.float32, copy=False)

    def hits(self, images: Embedding) -> Floats:
        """[levels, features]"""
        parts = (
            self._past(self.scores(images.take(np.arange(len(images))[rows]))) for rows in blocks(len(images), 1024)
        )
        return sum(parts, np.zeros_like(self.cuts))

    def filled(self, hits: Floats, trials: int) -> Tally:
        """A property that is not known of a batch counts as usual."""
        return Tally.of(np.where(np.isnan(hits), self._usual.shares * trials, hits), trials)

    def measure(self, level: int, feature: int, rising: bool) -> Measure:
        """Counts the images that a column gained: those past its level, or if it fell, those short of it."""
        if feature < self._axis_count:
            end, axis = divmod(feature, len(self._axes))
            of, direction = DIRECTION, self._axes.directions_of(np.array([axis]))[0].tolist()
        elif feature < self.cuts.shape[1] - 1:
            end, which = divmod(feature - self._axis_count, len(self._properties))
            of, direction = self._properties[which], None
        else:
            end, of, direction = 0, NOVELTY, None
        cut, sign = self.cuts[level, feature], -1.0 if end else 1.0
        if rising:
            return Measure(of, float(cut), None, sign, direction)
        return Measure(of, -float(np.nextafter(cut, np.float32(np.inf))), None, -sign, direction)

    def _past(self, scores: Floats) -> Floats:
        hits: Floats = (scores[:, None] > self.cuts).sum(axis=0, dtype=np.uint16).astype(np.float32)
        hits[:, np.isnan(scores.sum(axis=0))] = np.nan
        return hits
