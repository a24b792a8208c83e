"""What a comparison finds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.embedding.embedded import Embedding
from stylediff.features.axes import Axes

Side = Literal["a", "b"]
Verdict = Literal["differs", "same", "inconclusive"]
Sequences = tuple[tuple[Image.Image, ...], ...]
Shape = Literal["shift", "spread", "rare"]


@dataclass(frozen=True)
class Share:
    """The share of a set's images past a finding's threshold, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Example:
    side: Side
    row: int
    path: str


@dataclass(frozen=True)
class Examples:
    high: tuple[Example, ...]
    low: tuple[Example, ...]
    most_different: tuple[Example, ...]
    at_threshold: tuple[Example, ...]
    strip: tuple[Example, ...]


@dataclass(frozen=True, eq=False)
class Profile:
    """Every image's value along a finding, and the thresholds past which an image counts.

    A content finding's values are the vectors' products with the unit `direction`.
    """

    a: Floats
    b: Floats
    above: float
    below: float | None
    direction: Floats | None


@dataclass(frozen=True)
class Finding:
    """One difference: `more_in` has more of `name`, or for a change of spread is the wider side.

    In `traversals` its axis moves alone. Where that shows little, in `traversals_together` the others follow it.
    """

    name: str
    kind: Literal["content", "file"]
    more_in: Side
    distance: float
    p_value: float | None
    shape: Shape
    share_a: Share
    share_b: Share
    examples: Examples = field(repr=False)
    profile: Profile = field(repr=False, compare=False)
    significant: bool = True
    named: bool = True
    asked: bool = False
    poor_match: bool = False
    related: tuple[str, ...] = ()
    opposite: tuple[str, ...] = ()
    typical: tuple[str, str] | None = None
    goes_with: str | None = None
    traversals: Sequences = field(default=(), repr=False, compare=False)
    traversals_together: Sequences = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Fit:
    """How well a generator rebuilds a few real images. `error` is 1 for doing no better than its average image."""

    error: float
    good: bool
    pairs: tuple[tuple[Image.Image, Image.Image], ...] = field(repr=False)


@dataclass(frozen=True)
class Sensitivity:
    """The smallest differences that sets of these sizes can show."""

    distance: float
    share_gap: float
    rare_share: float


@dataclass(frozen=True)
class Gate:
    fail_above: float
    passed: bool
    reason: str


@dataclass(frozen=True, eq=False)
class Diff:
    verdict: Verdict
    findings: tuple[Finding, ...]
    asked: tuple[Finding, ...]
    a: Embedding
    b: Embedding
    independent: tuple[int, int]
    searched: tuple[int, int]
    in_both: tuple[tuple[str, str], ...] = field(repr=False)
    explained: float | None
    not_shown: int
    sensitivity: Sensitivity
    gate: Gate | None
    rank: str
    normalize: bool
    axes: Axes = field(repr=False)
    fit: Fit | None = None

    @property
    def all_reported(self) -> tuple[Finding, ...]:
        """The findings, then the asked phrases that are not among them."""
        names = {finding.name for finding in self.findings if finding.asked}
        return (*self.findings, *(finding for finding in self.asked if finding.name not in names))

    @cached_property
    def distances(self) -> Floats:
        """The paper's distance on every axis, in the order of `axes.names`."""
        return self.axes.distances(self.a.vectors, self.b.vectors, self.normalize)
