"""What a comparison finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from PIL import Image

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.data.annotations.census import Census
from stylediff.data.items import Region, Table
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.encoders.spec import EncoderSpec
from stylediff.features.axes import Axes
from stylediff.features.family import Kind
from stylediff.grouping.groups import Reason
from stylediff.search.testing import Sensitivity
from stylediff.tasks.compare.atlas import Atlas

Side = Literal["a", "b"]
Verdict = Literal["differs", "same", "inconclusive"]
Sequences = tuple[tuple[Image.Image, ...], ...]
Shape = Literal["shift", "spread", "rare", "degree"]
Rule = Literal["with", "without", "most", "least", "extreme", "unnamed"]


@dataclass(frozen=True, eq=False)
class ImageSet:
    """What a result keeps of a set: which images it had, and none of their vectors.

    `sampled_from` is the size of the source, if these are a random part of it.
    """

    table: Table
    skipped: tuple[Skipped, ...] = field(repr=False)
    encoder: EncoderSpec | None = field(repr=False)
    sampled_from: int | None = None

    @classmethod
    def of(cls, images: Embedding) -> "ImageSet":
        return cls(images.table, images.skipped, images.encoder, images.sampled_from)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def paths(self) -> list[str]:
        return list(map(self.table.name_of, range(len(self))))


@dataclass(frozen=True)
class Share:
    """The share of a set's images that a finding counts, with its 95% interval. It is false if there is none."""

    value: float
    low: float
    high: float

    def __bool__(self) -> bool:
        return not math.isnan(self.value)


NO_SHARE = Share(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Measurement:
    """A property of the pixels, and its typical value in each set."""

    name: str
    a: str
    b: str


@dataclass(frozen=True)
class Example:
    """The image in that `row` of its set, or a `box` of it, which is shown alone or `outlined` in it."""

    side: Side
    row: int
    path: str
    box: Region | None = None
    outlined: bool = False


@dataclass(frozen=True)
class Examples:
    high: tuple[Example, ...]
    low: tuple[Example, ...] = ()
    most_different: tuple[Example, ...] = ()
    at_threshold: tuple[Example, ...] = ()
    strip: tuple[Example, ...] = ()


@dataclass(frozen=True, eq=False)
class Profile:
    """Every image's value along a finding, and the thresholds past which an image counts.

    A content finding's values are the vectors' products with the unit `direction`. One that holds in one stratum has
    that stratum's images, of A and then of B, in `among`. With `by_presence`, the values are a phrase's.
    With `rows`, they are of those images of each set; an image repeats if several of its boxes have a value.
    `regions` has the window behind each value: left, top, right and bottom, as fractions of the frame.
    With `weights`, of A's images and then of B's, a share is a weighted mean, for one mix of the strata.
    """

    a: Floats
    b: Floats
    above: float
    below: float | None = None
    direction: Floats | None = None
    among: Mask | None = None
    by_presence: bool = False
    rows: tuple[Indices, Indices] | None = None
    regions: tuple[Floats, Floats] | None = None
    weights: Floats | None = None

    @property
    def is_yes_or_no(self) -> bool:
        return all(((side == 0) | (side == 1)).all() for side in (self.a, self.b))

    def counts(self, values: Floats) -> Mask:
        return (values > self.above) | (values < (-math.inf if self.below is None else self.below))


@dataclass(frozen=True)
class Measure:
    """The `column` that slices explain, and its mean. If it is of `errors`, the `worse` side has the failures.

    With `rate_of`, each mean is the share of images that have that value.
    """

    column: str
    overall: float
    worse: Side
    errors: bool
    rate_of: str | None
    is_time: bool


@dataclass(frozen=True)
class Slice:
    """The `images` that a finding picks out by its `rule`, and the measure's mean on them and `elsewhere`.

    `expected` is the mean elsewhere at the slice's own mix of strata. `excess_share` is the part of the total error
    that would go if the slice did that well: its attributable fraction.
    """

    measure: Measure
    rule: Rule
    images: int
    value: float
    elsewhere: float
    expected: float
    excess_share: float
    typical: tuple[str, str] | None


@dataclass(frozen=True)
class Finding:
    """One difference: `more_in` has more of `name`, or for a change of spread is the wider side.

    In `traversals` its axis moves alone. Where that shows little, in `traversals_together` the others follow it.
    `retouched` are real photos, edited as the axis changes the real images.
    `within` is the class or stratum that it holds in, if it holds in one alone. Otherwise, if a column is `held`
    fixed, its shares are for one mix of it. The finding that this column itself differs names it in `mix`.
    With `of_boxes`, its shares and profile count annotated boxes and not images.
    A small thing was looked for window by window in as many images of each set as were `examined`, and its shares are
    of those in which it was seen. `place` is the part of the frame that a finding keeps to, if it does.
    """

    name: str
    kind: Kind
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
    look: bool = False
    related: tuple[str, ...] = ()
    opposite: tuple[str, ...] = ()
    typical: tuple[str, str] | None = None
    measured: tuple[Measurement, ...] = ()
    goes_with: str | None = None
    within: str | None = None
    of_boxes: bool = False
    examined: tuple[int, int] | None = None
    place: str | None = None
    held: str | None = None
    mix: str | None = None
    slice: Slice | None = None
    traversals: Sequences = field(default=(), repr=False, compare=False)
    traversals_together: Sequences = field(default=(), repr=False, compare=False)
    retouched: Sequences = field(default=(), repr=False, compare=False)

    @property
    def stratum(self) -> str | None:
        """`within`, with its column's name."""
        return self.within if self.within is None or self.held is None else f"{self.held} = {self.within}"


@dataclass(frozen=True)
class Fit:
    """How well a generator rebuilds a few real images. `error` is 1 for doing no better than its average image."""

    error: float
    good: bool
    pairs: tuple[tuple[Image.Image, Image.Image], ...] = field(repr=False)


@dataclass(frozen=True)
class Evidence:
    """How many images of each set were `searched`, and how many are `independent` once `grouped_by` these.

    `suspects` are columns that look like subjects, and were not grouped by. With `by_frame`, a clear change
    in too few groups was tested frame by frame. `units` has each image's group as tested, or -1 if not searched.
    `column` is a column of subjects that was grouped by without being named. So many images of each set as were
    `examined` were searched for small things.
    """

    searched: tuple[int, int]
    independent: tuple[int, int]
    grouped_by: tuple[Reason, ...]
    suspects: tuple[str, ...]
    by_frame: bool
    units: tuple[Indices, ...] = field(default=(), repr=False, compare=False)
    column: str | None = None
    examined: tuple[int, int] | None = None


@dataclass(frozen=True)
class Gate:
    fail_above: float | None
    status: Literal["passed", "failed", "inconclusive"]
    reason: str

    @property
    def passed(self) -> bool:
        return self.status == "passed"


@dataclass(frozen=True, eq=False)
class Diff:
    verdict: Verdict
    findings: tuple[Finding, ...]
    asked: tuple[Finding, ...]
    a: ImageSet
    b: ImageSet
    evidence: Evidence
    in_both: tuple[tuple[str, str], ...] = field(repr=False)
    ignored: tuple[str, ...]
    explained: float | None
    not_shown: int
    sensitivity: Sensitivity
    gate: Gate | None
    rank: str
    normalize: bool
    axes: Axes = field(repr=False)
    measure_distances: Callable[[], Floats] = field(repr=False)
    fit: Fit | None = None
    objects: Census | None = field(default=None, repr=False)
    measure: Measure | None = None
    held: str | None = None
    atlas: Atlas | None = field(default=None, repr=False)
    blank: tuple[Mask, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()
    provisional: bool = False

    @property
    def independent(self) -> tuple[int, int]:
        return self.evidence.independent

    @property
    def all_reported(self) -> tuple[Finding, ...]:
        """The findings, then the asked phrases that are not among them."""
        names = {finding.name for finding in self.findings if finding.asked}
        return (*self.findings, *(finding for finding in self.asked if finding.name not in names))

    @cached_property
    def distances(self) -> Floats:
        """The paper's distance on every axis, in the order of `axes.names`."""
        return self.measure_distances()
