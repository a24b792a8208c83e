"""What a selection holds."""

from dataclasses import dataclass, field

from stylediff.tasks.compare.atlas import Atlas
from stylediff.tasks.compare.results import Finding, ImageSet, Verdict


@dataclass(frozen=True)
class Pick:
    """`index` is the image's position in the real source, and `row` its row among the images that could be read."""

    index: int
    path: str
    gap: str
    row: int = field(repr=False)


@dataclass(frozen=True)
class Closure:
    """The paper's distance between the sets: now, with the picks added, and with as many random ones instead."""

    before: float
    after: float
    after_random: float


@dataclass(frozen=True)
class Coverage:
    """The share of the real set with a labelled image nearby, after the first `k` picks and after `k` random images."""

    k: tuple[int, ...]
    picks: tuple[float, ...]
    random: tuple[float, ...]


@dataclass(frozen=True)
class Gap:
    name: str
    picks: int
    distance: Closure
    finding: Finding | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Cover:
    """`distance` is the sum over the gaps. `notes` are what the user should know about the picks."""

    method: str
    verdict: Verdict
    picks: tuple[Pick, ...] = field(repr=False)
    gaps: tuple[Gap, ...]
    distance: Closure
    coverage: Coverage = field(repr=False)
    notes: tuple[str, ...]
    dev: ImageSet
    real: ImageSet
    atlas: Atlas | None = field(default=None, repr=False)

    @property
    def indices(self) -> list[int]:
        return [pick.index for pick in self.picks]

    @property
    def paths(self) -> list[str]:
        return [pick.path for pick in self.picks]
