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
    def size(self) -> float:
        """The share of the real set that the development set has no counterpart for."""
        return abs(float(self.members.mean() - np.mean(self.dev > self.threshold)))

    def distance_with(self, added: Indices) -> float:
        return float(wasserstein(np.concatenate([self.dev, self.real[added]])[:, None], self.real[:, None])[0])

    def distance_with_random(self, count: int) -> float:
        rng = np.random.default_rng(0)
        draws = (rng.choice(len(self.real), count, replace=False) for _ in range(_RANDOM_DRAWS))
        return float(np.mean(list(map(self.distance_with, draws))))


def is_closable(difference: Difference) -> bool:
    """Content only. No pick can undo a rare mode or a wider spread that the development set has."""
    signal = difference.signal
    return signal.family.kind == "content" and (difference.more_in_b or signal.shape == "shift")
