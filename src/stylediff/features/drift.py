"""How a change of camera or style moves phrases that have nothing to do with it: Efron's empirical null."""

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.features.policy import BULK, DRIFT_ALLOWANCE, LEAST_Z
from stylediff.features.presence import Presence
from stylediff.search.design import Design
from stylediff.stats.adjusted import Adjusted

_MAD_OF_NORMAL = 0.6745


class Drift:
    """From the scores of `controls`, [images, phrases], most of which no image shows."""

    def __init__(self, controls: Floats, design: Design, look: bool) -> None:
        self._design, self._look, self._in_b = design, look, design.target > 0
        units = design.by_unit(self._levelled(controls))
        a, b = units[~design.unit_target], units[design.unit_target]
        spread = np.median(np.abs(b.mean(axis=0) - a.mean(axis=0))) / _MAD_OF_NORMAL
        sampling = np.median(a.var(axis=0) / len(a) + b.var(axis=0) / len(b))
        self.allowance = DRIFT_ALLOWANCE * float(np.sqrt(max(0, spread**2 - sampling)))
        # A style that the encoder reads poorly narrows every score, and so hides some of what is there.
        variances = np.array([controls[side].var(axis=0).mean() for side in (~self._in_b, self._in_b)]) + 1e-12
        self._stretches = (variances.max() / variances).clip(max=2) if look else np.ones(2)

    def is_exceeded(self, presence: Presence, which: Indices) -> Mask:
        """Whether these phrases still differ when every doubt counts against them."""

        def z_scores(scores: Floats) -> Floats:
            evidence = presence.evidence(scores.astype(np.float32), which)
            return Adjusted(self._design.by_unit(evidence), self._design.unit_target).z_scores()

        signs = np.sign(z_scores(presence.scores[:, which]))
        scores = self._levelled(presence.scores[:, which])
        above = (scores - np.quantile(scores, BULK, axis=0)).clip(0)
        raised = scores + above * (self._stretches[self._in_b.astype(np.intp), None] - 1)
        doubted = np.where(self._in_b[:, None] == (signs > 0), scores - self.allowance, raised)
        return np.asarray(signs * z_scores(doubted) > np.where(presence.clustered[which] | (not self._look), *LEAST_Z))

    def _levelled(self, scores: Floats) -> Floats:
        """A look moves the images that lack a thing as much as those that have it. This takes that move out."""
        if not self._look:
            return scores
        bulks = np.stack([np.quantile(scores[side], BULK, axis=0) for side in (~self._in_b, self._in_b)])
        return np.asarray(scores - (bulks - bulks.min(axis=0))[self._in_b.astype(np.intp)], scores.dtype)
