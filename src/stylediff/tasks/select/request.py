"""What a selection is asked for, and whether that can be done."""

from dataclasses import dataclass

from stylediff.base.arrays import Floats
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.grouping.groups import GroupBy
from stylediff.tasks.select.baselines import BASELINES, require_feasible

METHODS = ("auto", "endpoint", *BASELINES)


@dataclass(frozen=True, eq=False)
class Request:
    k: int
    method: str = "auto"
    finding: str | None = None
    normalize: bool = True
    group_by: GroupBy = None
    weights: Floats | None = None
    objects: bool = False

    def check(self, dev: int, real: int, width: int) -> None:
        auto = option("method", "auto")
        refuse_first(
            (self.method not in METHODS, f"Unknown method '{self.method}'. Choose from: {', '.join(METHODS)}."),
            (
                not 1 <= self.k <= real,
                f"{option('k')} must be between 1 and the real set's {real:,} images, not {self.k}.",
            ),
            (bool(self.finding) and self.method != "auto", f"{option('finding')} works only with {auto}."),
            (
                (self.weights is not None or self.objects) and (self.method != "auto" or bool(self.finding)),
                f"{option('weight_by')} and {option('objects')} work only with {auto}, and no {option('finding')}.",
            ),
        )
        require_feasible(self.method, dev, real, width, self.k)
