"""The differences that adding real images can close, and how far a set of picks closes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.results import Finding

OVERALL = "overall difference"
_RANDOM_DRAWS = 10


@dataclass(frozen=True, eq=False)
class GapAxis:
    """Every image's value, turned so that high ones are what the development set lacks."""

    name: str
    dev: Floats
    real: Floats
    threshold: float = -np.inf
    finding: Finding | None = None

    @classmethod
    def of(cls, finding: Finding) -> "GapAxis":
        profile = finding.profile
        if profile.below is not None:
            middle = (profile.above + profile.below) / 2
            return cls(finding.name, abs(profile.a - middle), abs(profile.b - middle), profile.above - middle, finding)
        if finding.more_in == "b" or finding.asked:
            return cls(finding.name, profile.a, profile.b, profile.above, finding)
        return cls(f"less {finding.name}", -profile.a, -profile.b, -profile.above, finding)

    @property
    def members(self) -> Mask:
        return self.real > self.threshold

    @property
    def size(self) -> float:
        """The share of the real set that the development set has no counterpart for."""
        if self.finding is None:
            return 0.0
        return abs(self.finding.share_b.value - self.finding.share_a.value)

    def distance_with(self, added: Indices) -> float:
        return float(wasserstein(np.concatenate([self.dev, self.real[added]])[:, None], self.real[:, None])[0])

    def distance_with_random(self, count: int) -> float:
        rng = np.random.default_rng(0)
        draws = (rng.choice(len(self.real), count, replace=False) for _ in range(_RANDOM_DRAWS))
        return float(np.mean(list(map(self.distance_with, draws))))


def closable(findings: Sequence[Finding]) -> list[GapAxis]:
    """Content only. No pick can undo a rare mode or a wider spread that the development set has."""
    return [
        GapAxis.of(finding)
        for finding in findings
        if finding.kind == "content" and (finding.more_in == "b" or finding.shape == "shift")
    ]
