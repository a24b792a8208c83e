"""What every family of features gives the search, and what it is built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.features.axes import Axes
from stylediff.features.conditions import NO_CONDITIONS, Conditions
from stylediff.features.latent import LatentSpace
from stylediff.features.policy import SEPARATING
from stylediff.features.presence import Presence
from stylediff.features.space import Space
from stylediff.search.design import Design
from stylediff.search.patterns import Columns, Patterns
from stylediff.stats.proportions import area_under_curve

Kind = Literal["content", "file", "health", "label", "column"]
Role = Literal["phrase", "asked", "axis", "unnamed", "pixel", "encoding", "label", "column"]
_KINDS: dict[Role, Kind] = {"pixel": "file", "encoding": "file", "label": "label", "column": "column"}


@dataclass(frozen=True, eq=False)
class Context:
    """With `look`, nearly all of one set's images differ from the other's in one way.

    Where every frame of a recording is tested, `runs` has each one's run of like frames.
    """

    sample: Sample
    design: Design
    space: Space
    latent: LatentSpace
    look: bool
    conditions: Conditions = NO_CONDITIONS
    runs: Indices | None = None

    @property
    def rows(self) -> Indices:
        return pooled_rows(self.sample)


def pooled_rows(sample: Sample) -> Indices:
    """Each searched image's place among all of A's and then all of B's."""
    return np.asarray(sample.rows + len(sample.whole[0]) * sample.in_b)


@dataclass(frozen=True, eq=False)
class Family:
    """`scores` are [images, names] in their own units, and `columns` the same as the search should see them.

    Selection multiplies a column's strength by its `preference`. One that `tells_the_side` of nearly every image may
    name a look.
    """

    role: Role
    names: Sequence[str]
    scores: Floats
    columns: Columns
    preference: Floats | float
    axes: Axes | None = None
    presence: Presence | None = None
    tells_the_side: Mask | None = None

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.role, "content")

    def scores_of(self, column: int, images: Embedding) -> Floats:
        """Of images that need not be in the sample."""
        assert self.axes is not None
        return self.axes.scores(images.vectors, np.array([column]))[:, 0]

    def subject_of(self, column: int) -> int:
        """Columns with one subject make one finding at most."""
        return column

    def credible(self, patterns: Patterns) -> Mask:
        """Of significant patterns: those that may be said aloud."""
        return np.ones(len(patterns), bool)

    def typical(self, column: int) -> tuple[str, str] | None:
        """What each side is like, in the units that people use."""
        return None


def separates(scores: Floats, in_b: Mask) -> Mask:
    """Whether each column tells the side of nearly every image."""
    return np.array([abs(area_under_curve(column, in_b) - 0.5) > SEPARATING - 0.5 for column in scores.T], bool)
