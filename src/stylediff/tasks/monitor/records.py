"""What a history holds. docs/monitor.md describes the fields as they are stored."""

import uuid
from dataclasses import dataclass, field

from stylediff.embedding.embedded import Skipped
from stylediff.features.family import Kind
from stylediff.tasks.monitor.measures import Measure
from stylediff.tasks.monitor.times import Period


@dataclass(eq=False)
class Batch:
    """`images` could be read. `origin` is the absolute path that was given, and `digest` names the content.

    `changes` has, for each detector that fired here, the batch that it dates the change from.
    """

    source: str
    images: int
    skipped: tuple[Skipped, ...]
    blank: int
    repeated: int
    digest: str
    origin: str | None = None
    period: Period | None = None
    reach: float = 1.0
    unfinished: bool = False
    changes: dict[str, int] = field(default_factory=dict)
    file: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Picture:
    """An example, with its thumbnail as a data URL if it could be read. The file itself may be long gone."""

    path: str
    batch: str
    thumbnail: str = field(repr=False)


@dataclass(eq=False)
class Episode:
    """The batches from `began` to `last` have the change, and those from `detected` on alarm.

    `usual` is the share in the ordinary batches before it, and `correlation` their dispersion.
    """

    began: int
    detected: int
    last: int
    usual: float
    correlation: float
    before: tuple[Picture, ...]
    after: tuple[Picture, ...]


@dataclass(eq=False)
class Track:
    """One finding through all the batches: for each, the images that its `measure` counts, of how many.

    If it is not `counted`, those are past a cut that tells before from after, and no share of the thing named.
    """

    name: str
    kind: Kind
    rising: bool
    measure: Measure
    named: bool = True
    counted: bool = True
    typical: tuple[str, str] | None = None
    counts: list[tuple[int, int]] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)

    def episode_at(self, batch: int) -> Episode | None:
        return next((each for each in self.episodes if each.detected <= batch <= each.last), None)
