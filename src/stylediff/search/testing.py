"""One permutation test over everything that is searched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.search.design import Design
from stylediff.search.patterns import PATTERN, Columns, Patterns, features, patterns_of
from stylediff.stats.significance import Null, Relabellings, total_evidence, z_needed

_ANY_DIRECTION_PRIOR, _ONE_STRATUM_PRIOR = 0.1, 0.3
_Z_FOR_80_PERCENT_POWER = 0.84
# One or two observations cannot show how much their side varies.
_FEWEST_UNITS = 3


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


def run_test(
    searched: Sequence[Columns], design: Design, vectors: Floats | None = None, level_share: float = 1.0
) -> Test:
    """With `vectors`, which are centred and have a row for each unit, a shift in any direction is tested too."""
    relabellings = Relabellings(design.unit_target if design.is_plain else design.contrast, design.blocks)
    patterns, observed, totals = [], [], []
    for columns in searched:
        tested, evidence = [np.zeros(0, PATTERN)], [np.empty(0, np.float32)]
        for part in (each[part] for each in patterns_of(columns, design) for part in blocks(len(each), 512)):
            for version, under_all in _evidence(columns, part, design, relabellings):
                under_all += version["log_prior"]
                tested.append(version)
                evidence.append(under_all[0].copy())
                totals.append(total_evidence(under_all))
        patterns.append(np.concatenate(tested))
        observed.append(np.concatenate(evidence))
    totals.append(np.full(relabellings.count, -1e9))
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
