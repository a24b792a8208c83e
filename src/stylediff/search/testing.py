"""One permutation test over everything that is searched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.base.blas import array_map
from stylediff.search.design import Design
from stylediff.search.patterns import PATTERN, Columns, Patterns, features, patterns_of
from stylediff.stats.significance import Null, Relabellings, total_evidence, z_needed

_ANY_DIRECTION_PRIOR, _ONE_STRATUM_PRIOR = 0.1, 0.3
_Z_FOR_80_PERCENT_POWER = 0.84
# One or two observations cannot show how much their side varies.
_FEWEST_UNITS = 3
_PATTERNS_PER_BLOCK = 384


@dataclass(frozen=True)
class Sensitivity:
    """The smallest differences that sets of these sizes can show."""

    distance: float
    share_gap: float
    rare_share: float


@dataclass(frozen=True, eq=False)
class Test:
    """For each group of columns, its patterns and their p-values, which allow for the whole search."""

    patterns: list[Patterns]
    p_values: list[Floats]
    any_direction_p: float
    critical: float

    def sensitivity(self, design: Design) -> Sensitivity:
        """Between two sides, on the first columns that have patterns."""
        patterns = next((each for each in self.patterns if len(each)), np.zeros(1, PATTERN))
        count_a, count_b = (max(1, count) for count in design.unit_counts)
        error = float(design.contrast @ design.contrast + 1e-6) ** -0.5
        z = z_needed(self.critical - float(patterns["log_prior"][0]))
        rare = patterns["log_prior"][patterns["shape"] == "rare"]
        needed = self.critical + np.log(2) - (np.median(rare) if len(rare) else -np.inf)
        # An image of a mode that only one side has multiplies the odds by the inverse of that side's share.
        rare_share = max(needed / np.log((count_a + count_b) / count) / count for count in (count_a, count_b))
        rare_share = rare_share if design.is_plain else 1.0
        share_gap = (z + _Z_FOR_80_PERCENT_POWER) * error / 2
        testable = min(count_a, count_b) >= _FEWEST_UNITS
        return Sensitivity((z * error) ** 2, min(1.0, share_gap) if testable else 1.0, min(1.0, float(rare_share)))


@dataclass(frozen=True, eq=False)
class _Weighed:
    """Some patterns of one group of columns: each one's evidence, and their total under every relabelling."""

    owner: int
    patterns: Patterns
    observed: Floats
    totals: Floats

    @classmethod
    def of(cls, owner: int, patterns: Patterns, evidence: Floats) -> "_Weighed":
        evidence += patterns["log_prior"]
        return cls(owner, patterns, evidence[0].copy(), total_evidence(evidence))


def run_test(
    searched: Sequence[Columns], design: Design, vectors: Floats | None = None, level_share: float = 1.0
) -> Test:
    """With `vectors`, which are centred and have a row for each unit, a shift in any direction is tested too."""
    relabellings = Relabellings(design.unit_target if design.is_plain else design.contrast, design.blocks)
    parts = [
        (owner, each[part])
        for owner, columns in enumerate(searched)
        for each in patterns_of(columns, design)
        for part in blocks(len(each), _PATTERNS_PER_BLOCK)
    ]

    def weigh(part: tuple[int, Patterns]) -> list[_Weighed]:
        owner, own = part
        return [_Weighed.of(owner, *each) for each in _evidence(searched[owner], own, design, relabellings)]

    weighed = list(chain.from_iterable(array_map(weigh, parts)))
    by_owner = [[each for each in weighed if each.owner == owner] for owner in range(len(searched))]
    patterns = [np.concatenate([np.zeros(0, PATTERN), *(each.patterns for each in own)]) for own in by_owner]
    observed = [np.concatenate([np.zeros(0, np.float32), *(each.observed for each in own)]) for own in by_owner]
    totals = [*(each.totals for each in weighed), np.full(relabellings.count, -1e9)]
    if vectors is not None:
        totals[-1] = relabellings.direction_evidence(vectors)[:, 0] + np.log(_ANY_DIRECTION_PRIOR)
    observed.append(totals[-1][:1])
    total = total_evidence(np.stack(totals, axis=1))
    null = Null(total[1:], level_share)

    # The strongest pattern speaks for the whole search, which lets many weak signs of one difference add up.
    strongest = np.concatenate(observed).max()
    *p_values, any_p = (null.p_values(np.where(each == strongest, total[0], each)) for each in observed)
    if min(design.unit_counts) < _FEWEST_UNITS:
        return Test(patterns, [np.ones_like(each) for each in p_values], 1.0, null.critical)
    return Test(patterns, p_values, float(any_p[0]), null.critical)


def _evidence(
    columns: Columns, patterns: Patterns, design: Design, relabellings: Relabellings
) -> Iterator[tuple[Patterns, Floats]]:
    """For patterns of one shape; and for shifts, also in each large stratum alone."""
    values, shape = features(columns, patterns, design), patterns["shape"][0]
    if shape == "rare" and design.is_plain:
        # The part of a set that is taken to be one side's own. A large set is significant long before it is pure.
        purity = np.minimum(0.95, 5 / np.sqrt(patterns["size"])).astype(np.float32)
        yield patterns, relabellings.membership_evidence(values * purity)
    else:
        yield patterns, relabellings.mean_evidence(values)
    for stratum in design.large_strata if shape in {"shift", "top"} else ():
        local = patterns.copy()
        local["stratum"] = stratum
        local["log_prior"] += np.log(_ONE_STRATUM_PRIOR / len(design.large_strata))
        yield local, relabellings.mean_evidence(values, np.flatnonzero(design.unit_strata == stratum))
