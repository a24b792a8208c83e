"""Whether an image shows a phrase, decided without the sides.

An image shows a phrase if its score is in the upper of two clusters, and that cluster lies where the encoder's
calibration puts things that are really there.
"""

from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.encoders.protocol import Calibration
from stylediff.search.patterns import SMALLEST_MODE
from stylediff.stats.mixture import Mixture, fit_mixture

# How far off a cut may be, in widths of a cluster. At 1, the intervals in natural_pairs.py miss too often.
_DOUBT = 1.3


class Presence:
    """Of some phrases in some images. `scores` and `matches` are [images, phrases].

    A phrase is `clustered` if its images stand apart from the rest, and `countable` if they do so clearly.
    It is `somewhere` if a few images show
    it, `everywhere` if nearly all do, and `graded` if many have at least a trace of it.
    """

    def __init__(self, scores: Floats, matches: Floats, limits: Calibration) -> None:
        self.scores, self._matches, self.limits = scores, matches, limits
        self._ordered = np.sort(scores.T.copy())
        self.mixture = mixture = fit_mixture(self._ordered)
        apart = (mixture.separation > limits.two_clusters) & (mixture.low < limits.present_score)
        members_match = self.mean_match(scores > mixture.cut)
        self.clustered = apart & self._are_present(mixture.high, members_match)
        self.countable = self.clustered & (mixture.separation > limits.clear_clusters)
        self.somewhere = self._are_present(*self.top(SMALLEST_MODE))
        self.everywhere = self._ordered[:, len(scores) // 10] > limits.present_score
        score, match = self.top(max(SMALLEST_MODE, len(scores) // 10))
        self.graded = (score > limits.faint_score) & (match > limits.faint_match)
        self.fit = np.where(self.clustered, (members_match + mixture.high) / 2, (match + score) / 2)

    @cached_property
    def nowhere(self) -> Mask:
        return ~(self.clustered | self.somewhere)

    def top(self, count: int) -> tuple[Floats, Floats]:
        """The mean score and match of the images that score highest."""
        top = self._ordered[:, -count:]
        return top.mean(axis=1), self.mean_match(self.scores >= top[:, 0])

    def mean_match(self, members: Mask) -> Floats:
        return np.asarray(self._matches.sum(axis=0, where=members) / np.maximum(members.sum(axis=0), 1))

    def cut(self, which: int) -> tuple[float, float] | None:
        """The score past which an image shows the phrase, and how far off that may be. None if it cannot be told."""
        if self.countable[which]:
            return float(self.mixture.cut[which]), _DOUBT * float(self.mixture.width[which])
        if self.nowhere[which]:
            return max(self.limits.present_score, float(self._ordered[which, -1])), _DOUBT * float(
                self.mixture.width[which]
            )
        return None

    def evidence(self, scores: Floats, which: Indices | slice = slice(None)) -> Floats:
        """The chance that an image with this score shows the phrase; where that cannot be told, the score itself."""
        mixture = Mixture(*(part[which] for part in vars(self.mixture).values()))
        return np.where(self.clustered[which], mixture.posterior(scores), scores)

    def _are_present(self, scores: Floats, matches: Floats) -> Mask:
        return (scores > self.limits.present_score) & (matches > self.limits.present_match)
