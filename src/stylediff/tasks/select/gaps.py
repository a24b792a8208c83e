"""The differences that adding real images can close, and how far a set of picks closes them."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.attributes import Attribute
from stylediff.tasks.compare.differences import Difference

OVERALL = "overall difference"
_RANDOM_DRAWS = 10


@dataclass(frozen=True, eq=False)
class GapAxis:
    """Every image's value, turned so that high ones are what the development set lacks."""

    name: str
    dev: Floats
    real: Floats
    threshold: float = -np.inf
    attribute: Attribute | None = None

    @classmethod
    def of(cls, attribute: Attribute) -> "GapAxis":
        name, profile, difference = attribute.name, attribute.profile, attribute.difference
        if profile.below is not None:
            middle = (profile.above + profile.below) / 2
            return cls(name, abs(profile.a - middle), abs(profile.b - middle), profile.above - middle, attribute)
        if difference.more_in_b or difference.signal.role == "asked":
            return cls(name, profile.a, profile.b, profile.above, attribute)
        return cls(f"less {name}", -profile.a, -profile.b, -profile.above, attribute)

    @property
    def members(self) -> Mask:
        return self.real > self.threshold

    @property
    def excess(self) -> float:
        """The part of the members that the development set has no counterpart for."""
        return max(0.0, 1 - float(np.mean(self.dev > self.threshold) / max(self.members.mean(), 1e-9)))

    def passed(self) -> Floats:
        """For each real image, the share of the development set that lies below it. It is never 0."""
        return np.asarray((np.searchsorted(np.sort(self.dev), self.real) + 1) / (len(self.dev) + 1))

    def distance_with(self, added: Indices) -> float:
        return float(wasserstein(np.concatenate([self.dev, self.real[added]])[:, None], self.real[:, None])[0])

    def distance_with_random(self, count: int) -> float:
        rng = np.random.default_rng(0)
        draws = (rng.choice(len(self.real), count, replace=False) for _ in range(_RANDOM_DRAWS))
        return float(np.mean(list(map(self.distance_with, draws))))


def is_closable(difference: Difference) -> bool:
    """No pick can undo how the files are stored, nor a rare mode or a wider spread that the development set has."""
    signal = difference.signal
    visible = signal.family.kind == "content" or signal.role == "pixel"
    return visible and (difference.more_in_b or signal.shape == "shift")
