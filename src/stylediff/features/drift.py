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
        self._controls, self._design, self._look, self._in_b = controls, design, look, design.high
        units = design.held(self._levelled(controls))
        contrast = design.contrast * design.in_stratum(design.focus)[:, 0]
        # These make a gap between the sides' means.
        weights = (contrast / (contrast @ contrast + 1e-20)).astype(np.float32)
        gaps = weights @ units
        spread = np.median(np.abs(gaps)) / _MAD_OF_NORMAL
        residuals = units - units.mean(axis=0) - np.outer(contrast.astype(np.float32), gaps)
        sampling = np.median(weights**2 @ residuals**2)
        self.allowance = DRIFT_ALLOWANCE * float(np.sqrt(max(0, spread**2 - sampling)))
        # A style that the encoder reads poorly narrows every score, and so hides some of what is there.
        sides = (controls[side].var(axis=0).mean() for side in (~self._in_b, self._in_b))
        variances = np.array(list(sides)) + 1e-12 if look else np.ones(2)
        self._stretches = (variances.max() / variances).clip(max=2)

    def within(self, stratum: int) -> "Drift":
        return Drift(self._controls, self._design.only(stratum), self._look)

    def is_exceeded(self, presence: Presence, which: Indices) -> Mask:
        """Whether these phrases still differ when every doubt counts against them."""

        def z_scores(scores: Floats) -> Floats:
            evidence = presence.evidence(scores.astype(np.float32), which)
            design = self._design
            return Adjusted(design.held(evidence) * design.in_stratum(design.focus), design.contrast).z_scores()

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
