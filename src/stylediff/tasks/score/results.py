"""What scoring a pair of sets gives."""

from dataclasses import dataclass, field

from stylediff.stats.frechet_noise import Noise
from stylediff.tasks.compare.results import Diff, Example, Finding, ImageSet
from stylediff.tasks.score.features import Features
from stylediff.tasks.score.statistics import Statistics


@dataclass(frozen=True)
class Estimate:
    """`error` is KID's standard error, or the Inception Score's standard deviation over its ten splits."""

    value: float
    error: float


@dataclass(frozen=True)
class Cause:
    """`share` is the part of the Fréchet distance along this finding, and not along an earlier one."""

    finding: Finding
    share: float

    @property
    def effect(self) -> str:
        """What the generator does with it."""
        return "overdoes" if self.finding.more_in == "b" else "drops"


@dataclass(frozen=True, eq=False)
class Scores:
    """A score is None if it was not asked for, or if these inputs cannot give it; `notes` then say why."""

    real: ImageSet | Statistics
    generated: ImageSet | Statistics
    features: Features
    k: int
    frechet_distance: float | None = None
    noise: Noise | None = None
    kid: Estimate | None = None
    inception_score: Estimate | None = None
    precision: float | None = None
    recall: float | None = None
    density: float | None = None
    coverage: float | None = None
    notes: tuple[str, ...] = ()
    least_covered: tuple[Example, ...] = field(default=(), repr=False)
    causes: tuple[Cause, ...] = field(default=(), repr=False)
    diff: Diff | None = field(default=None, repr=False)

    @property
    def fid(self) -> float | None:
        """The Fréchet distance, if its features are those of the 2015 Inception weights."""
        return self.frechet_distance if self.features.distance.startswith("FID") else None


@dataclass(frozen=True, eq=False)
class TruncationScores:
    """`scores[i]` is for samples at `psi[i]`."""

    model: str
    psi: tuple[float, ...]
    scores: tuple[Scores, ...] = field(repr=False)
