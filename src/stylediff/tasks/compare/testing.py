"""One significance test over everything that is searched."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.stats.significance import Null, Relabellings, total_evidence, z_needed
from stylediff.tasks.compare.candidates import Candidates, Role
from stylediff.tasks.compare.own_space import OwnSpace
from stylediff.tasks.compare.patterns import Patterns, weigh
from stylediff.tasks.compare.results import Sensitivity
from stylediff.tasks.compare.sample import Sample

# Priors steer the test's power toward likely differences. They have no effect on its rate of false alarms.
_PRIORS: dict[Role, float] = {"named": 0.72, "unnamed": 0.1, "file": 0.12, "asked": 0.5}
_ANY_DIRECTION_PRIOR = 0.06
_Z_FOR_80_PERCENT_POWER = 0.84


@dataclass(frozen=True, eq=False)
class Tested:
    candidates: Candidates
    patterns: Patterns
    p_values: Floats


@dataclass(frozen=True, eq=False)
class Test:
    pools: list[Tested]
    any_direction_p: float
    sensitivity: Sensitivity

    def of(self, *roles: Role) -> list[Tested]:
        return [pool for pool in self.pools if pool.candidates.role in roles]


def run_test(pools: Sequence[Candidates], own_space: OwnSpace | None, sample: Sample) -> Test:
    relabellings = Relabellings(sample.unit_in_b)
    weighed = [part for pool in pools if (part := weigh(pool, _PRIORS[pool.role], sample, relabellings))]
    any_direction = np.full(len(weighed[0].totals), -1e9)
    if own_space:
        any_direction = relabellings.direction_evidence(own_space.units)[:, 0] + np.log(_ANY_DIRECTION_PRIOR)
    totals = total_evidence(np.stack([any_direction, *(part.totals for part in weighed)], axis=1))
    null = Null(totals[1:])

    # The strongest pattern speaks for the whole search, which lets many weak signs of one difference add up.
    observed = [*(part.evidence for part in weighed), any_direction[:1]]
    strongest = max(evidence.max() for evidence in observed)
    *p_values, any_p = (null.p_values(np.where(evidence == strongest, totals[0], evidence)) for evidence in observed)
    tested = [Tested(part.candidates, part.patterns, p) for part, p in zip(weighed, p_values, strict=True)]
    return Test(tested, float(any_p[0]), _sensitivity(weighed[0].patterns, null, sample))


def _sensitivity(patterns: Patterns, null: Null, sample: Sample) -> Sensitivity:
    count_a, count_b = sample.unit_counts
    error = (1 / count_a + 1 / count_b) ** 0.5
    z = z_needed(null.critical - float(patterns["log_prior"][0]))
    rare = patterns["log_prior"][patterns["shape"] == "rare"]
    needed = null.critical + np.log(2) - (np.median(rare) if len(rare) else np.inf * -1)
    # An image of a mode that only one side has multiplies the odds by the inverse of that side's share.
    rare_share = max(needed / np.log((count_a + count_b) / count) / count for count in (count_a, count_b))
    return Sensitivity(
        distance=(z * error) ** 2,
        share_gap=min(1.0, (z + _Z_FOR_80_PERCENT_POWER) * error / 2),
        rare_share=min(1.0, float(rare_share)),
    )
