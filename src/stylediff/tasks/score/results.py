"""What scoring gives."""

from dataclasses import dataclass, field

from stylediff.stats.frechet_noise import Noise
from stylediff.stats.influence import Influence
from stylediff.tasks.compare.results import Diff, Example, Finding, ImageSet
from stylediff.tasks.score.features import Features
from stylediff.tasks.score.statistics import Statistics


@dataclass(frozen=True)
class Estimate:
    """`error` is a standard error, or the Inception Score's standard deviation over its ten splits."""

    value: float
    error: float


@dataclass(frozen=True)
class Cause:
    """`share` is the part of the Fréchet distance that goes when this finding alone is removed, by its `removal`.

    Both are None if the distance was not asked for, or if the finding cannot be removed.
    """

    finding: Finding
    share: float | None = None
    removal: str | None = None

    @property
    def effect(self) -> str:
        """What the generator does with it."""
        return "overdoes" if self.finding.more_in == "b" else "drops"


@dataclass(frozen=True)
class Copy:
    """`ratio` is the generated image's distance to this real one, over that to the next nearest."""

    generated: Example
    real: Example
    ratio: float


@dataclass(frozen=True)
class Copying:
    """The `pairs` with a ratio below `limit`, closest first, and their `share` of the generated set.

    It is `significant` if that is more than the `held_out_share`, which new real images would have.
    """

    share: float
    held_out_share: float
    limit: float
    p_value: float
    significant: bool
    pairs: tuple[Copy, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Scores:
    """A score is None if it was not asked for, or if these inputs cannot give it; `notes` then say why.

    `frechet_error` is the distance's standard error at these sizes. `influences` are for "fid" and "kid".
    """

    real: ImageSet | Statistics
    generated: ImageSet | Statistics
    features: Features
    k: int
    frechet_distance: float | None = None
    frechet_error: float | None = None
    noise: Noise | None = None
    kid: Estimate | None = None
    inception_score: Estimate | None = None
    precision: float | None = None
    recall: float | None = None
    density: float | None = None
    coverage: float | None = None
    copies: Copying | None = None
    notes: tuple[str, ...] = ()
    least_covered: tuple[Example, ...] = field(default=(), repr=False)
    causes: tuple[Cause, ...] = field(default=(), repr=False)
    diff: Diff | None = field(default=None, repr=False)
    influences: dict[str, Influence] = field(default_factory=dict, repr=False)

    @property
    def fid(self) -> float | None:
        """The Fréchet distance, if its features are those of the 2015 Inception weights."""
        return self.frechet_distance if self.features.distance.startswith("FID") else None


@dataclass(frozen=True)
class ScoreGap:
    """How much further from the real set `worse` is than `better`. Both are positions among the generated sets.

    The 95% interval and the p-value allow for the number of pairs. Without a test they are None.
    """

    better: int
    worse: int
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None

    @property
    def significant(self) -> bool:
        return self.low is not None and self.low > 0


@dataclass(frozen=True, eq=False)
class RankedScores:
    """`scores` are in the order given, and `order` has their positions from best to worst `by` "fid" or "kid"."""

    scores: tuple[Scores, ...] = field(repr=False)
    by: str
    order: tuple[int, ...]
    differences: tuple[ScoreGap, ...]
    notes: tuple[str, ...] = ()

    @property
    def best(self) -> Scores:
        return self.scores[self.order[0]]


@dataclass(frozen=True, eq=False)
class TruncationScores:
    """`scores[i]` is for samples at `psi[i]`."""

    model: str
    psi: tuple[float, ...]
    scores: tuple[Scores, ...] = field(repr=False)
