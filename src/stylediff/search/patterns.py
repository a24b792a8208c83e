"""The ways in which a column can follow the target, each as a feature of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Mask, blocks, standardized, transposed
from stylediff.base.blas import array_map
from stylediff.search.design import ALL_STRATA, Design

Shape = Literal["shift", "spread", "rare", "top"]
Patterns = NDArray[Any]
"""Records of type PATTERN."""

# A rare pattern is the `size` units at one `end` of a column; membership rises from 0 to 1 across its `edges`.
# A pattern with a `stratum` is 0 outside it.
PATTERN = np.dtype(
    [
        ("column", np.intp),
        ("shape", "U6"),
        ("size", np.intp),
        ("end", np.float32),
        ("edges", np.float32, (3,)),
        ("log_prior", np.float32),
        ("stratum", np.intp),
    ]
)

SMALLEST_MODE = 8
# Priors steer the test's power toward likely differences. They have no effect on its rate of false alarms.
_SHAPE_PRIORS: dict[Shape, float] = {"shift": 0.4, "spread": 0.05, "rare": 0.55, "top": 0.6}
# Where the top of a column begins and is complete, as quantiles. slices.py
_TOP = 0.75, 0.86, 0.97
_RARE_PATTERNS = 600
_VALUES_PER_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Columns:
    """`values` are [rows, columns], chosen without the target. They share `prior` by their `weights`.

    `one_ended` columns measure how much of something there is, so only a shift or their high end means anything. Rare
    modes are looked for in `tails` if there are any, and only in the columns that `may_be_rare`.
    """

    values: Floats
    prior: float
    weights: Floats | float = 1.0
    one_ended: bool = False
    tails: Floats | None = None
    may_be_rare: Mask | bool = True

    def __len__(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def standard(self) -> Floats:
        return standardized(self.values)

    @property
    def standard_tails(self) -> Floats:
        return self.standard if self.tails is None else self.tails


def patterns_of(columns: Columns, design: Design) -> list[Patterns]:
    """One array for each shape."""
    shapes: tuple[Shape, ...] = ("shift",) if columns.one_ended else ("shift", "spread")
    found = [*(_broad(columns, shape) for shape in shapes), _rare(columns, design)]
    if not design.two_sided and columns.one_ended and np.any(columns.may_be_rare):
        found.append(_top(columns))
    for patterns in found:
        patterns["log_prior"] += np.log(columns.prior)
    return found


def plain_pattern(column: int, shape: Shape) -> Patterns:
    return np.array((column, shape, 0, 1, (0, 0, 0), 0, ALL_STRATA), PATTERN)


def features(columns: Columns, patterns: Patterns, design: Design) -> Floats:
    """[units, patterns]: the side with the higher mean has more of the pattern."""
    if len(shapes := np.unique(patterns["shape"])) == 1:
        values = _of_one_shape(columns, patterns)
    else:
        values = np.empty((len(columns.values), len(patterns)), np.float32)
        for which in (np.flatnonzero(patterns["shape"] == shape) for shape in shapes):
            values[:, which] = _of_one_shape(columns, patterns[which])
    values = design.held(values)
    return values * design.in_stratum(patterns["stratum"]) if patterns["stratum"].any() else values


def _of_one_shape(columns: Columns, patterns: Patterns) -> Floats:
    shape = patterns["shape"][0]
    scores = columns.standard_tails if shape == "rare" else columns.standard
    values = scores.take(patterns["column"], axis=1, mode="clip")
    if shape == "spread":
        return np.asarray(np.abs(values, out=values).clip(max=4, out=values))
    values *= patterns["end"].copy()
    if shape == "shift":
        return values
    edges = np.ascontiguousarray(patterns["edges"].T)
    rows, which = np.divmod(np.flatnonzero(values > edges[0]), len(patterns))
    toward_end, (low, middle, high) = values[rows, which], edges[:, which]
    rise = ((toward_end - low) / (middle - low + 1e-6)).clip(0, 1)
    # Inclusive, so that a block of tied values at the end counts in full.
    rise += rise * ((toward_end - middle + 1e-6) / (high - middle + 1e-6)).clip(0, 1)
    values[:] = 0
    values[rows, which] = rise / 2
    return values


def _broad(columns: Columns, shape: Shape) -> Patterns:
    patterns = np.zeros(len(columns), PATTERN)
    patterns["column"], patterns["shape"], patterns["end"] = np.arange(len(columns)), shape, 1
    weights = np.broadcast_to(columns.weights, len(columns))
    patterns["log_prior"] = np.log(_SHAPE_PRIORS[shape] * weights / weights.sum())
    return patterns


def _top(columns: Columns) -> Patterns:
    """A cause of errors is in a minority of images. How far the others are from showing it is only noise."""
    patterns = _broad(replace(columns, weights=1.0), "top")
    patterns["edges"] = np.quantile(columns.standard, _TOP, axis=0).T
    return np.asarray(patterns[np.broadcast_to(columns.may_be_rare, len(columns))])


def _rare(columns: Columns, design: Design) -> Patterns:
    """The sets of extreme units that stand furthest apart from the rest. The further, the higher their prior."""
    count = len(design.unit_sizes)
    if count <= 3 * SMALLEST_MODE or not np.any(columns.may_be_rare):
        return np.zeros(0, PATTERN)
    sizes = np.rint(SMALLEST_MODE * 2 ** np.arange(0, np.log2(max(1.01, count / 20 / SMALLEST_MODE)), 0.5))
    sizes = sizes.astype(np.intp)
    tails = design.by_unit(columns.standard_tails)

    def summary(part: slice) -> tuple[Floats, Floats]:
        """The values at both ends of each column, and its spread."""
        ordered = transposed(tails[:, part])
        ordered.sort()
        spread = np.abs(ordered[:, ::8] - ordered[:, [count // 2]]).mean(axis=1, keepdims=True)
        return np.hstack([ordered[:, : 3 * sizes[-1]], ordered[:, -3 * sizes[-1] :]]), spread + 1e-3

    summaries = array_map(summary, blocks(len(columns), max(64, _VALUES_PER_BLOCK // count)))
    ordered, bulk = map(np.vstack, zip(*summaries, strict=True))
    ends = (1,) if columns.one_ended else (1, -1)

    patterns = np.zeros((len(ends), len(columns), len(sizes)), PATTERN)
    patterns["column"], patterns["shape"], patterns["size"] = np.arange(len(columns))[:, None], "rare", sizes
    promise = np.empty(patterns.shape)
    for index, end in enumerate(ends):
        extreme = end * ordered[:, ::-end][:, : 3 * sizes[-1]]
        sums = extreme.cumsum(axis=1)
        gap = sums[:, sizes - 1] / sizes - (sums[:, 3 * sizes - 1] - sums[:, sizes - 1]) / (2 * sizes)
        promise[index] = (gap > 1e-3) * gap / bulk * np.reshape(columns.may_be_rare, (-1, 1))
        patterns["end"][index] = end
        patterns["edges"][index] = extreme[:, np.stack([sizes * 5 // 2, sizes - 1, sizes // 3], axis=1)]

    limit = round(_RARE_PATTERNS * columns.prior)
    best: Patterns = patterns.ravel()[np.argsort(-promise.ravel())[: min(limit, np.count_nonzero(promise))]]
    weights = 1 / (np.arange(len(best)) + 100)
    best["log_prior"] = np.log(_SHAPE_PRIORS["rare"] * weights / weights.sum())
    return best
