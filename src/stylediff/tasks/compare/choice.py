"""A pattern that is worth reporting, before it is measured and illustrated."""

from collections.abc import Iterable
from dataclasses import dataclass

from stylediff.base.arrays import Floats
from stylediff.stats.significance import LEVEL
from stylediff.tasks.compare.candidates import Candidates
from stylediff.tasks.compare.patterns import Patterns, features
from stylediff.tasks.compare.sample import Sample


@dataclass(frozen=True, eq=False)
class Choice:
    """`strength` is the pattern's correlation with the side, given the earlier choices.

    `alike` and `opposite` are the phrases folded into it, on its side and on the other.
    """

    candidates: Candidates
    pattern: Patterns
    p_value: float | None
    strength: float
    alike: tuple[str, ...] = ()
    opposite: tuple[str, ...] = ()
    goes_with: str | None = None

    @property
    def axis(self) -> int:
        return int(self.pattern["axis"])

    @property
    def name(self) -> str:
        return self.candidates.axes.names[self.axis]

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value <= LEVEL

    @property
    def topic(self) -> str | None:
        return self.candidates.vocabulary.topics[self.axis] if self.candidates.vocabulary else None

    @property
    def match(self) -> float:
        return float(self.candidates.match(self.pattern["axis"], self.pattern["size"]))

    def feature(self, sample: Sample) -> Floats:
        return features(self.candidates, self.pattern[None], sample)[:, 0]


def folded_names(names: Iterable[str], same_side: Iterable[bool]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The first few on the same side, and the first on the other."""
    sides = dict(zip(names, same_side, strict=True))
    return tuple(name for name in sides if sides[name])[:3], tuple(name for name in sides if not sides[name])[:1]
