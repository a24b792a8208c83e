"""Whether a feature follows the target in one stratum alone."""

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.search.design import ALL_STRATA, Design

# The other strata together show nothing, and fall short of this one by more than the best of several would by chance.
_NO_SIGN_Z, _INTERACTION_Z = 2.0, 2.5
# A feature is absent from the other strata if it has less than this part of its variance there.
_ABSENT = 0.1


def home_strata(features: Floats, design: Design) -> Indices:
    """For each of the held `features`, [units, features]: the one stratum that it holds in, or ALL_STRATA."""
    if not (large := np.array(design.large_strata, np.intp)).size:
        return np.full(features.shape[1], ALL_STRATA)
    contrast, strata = design.contrast, design.unit_strata
    spreads = np.bincount(strata, contrast**2)
    members = design.in_stratum(large).T
    products, variances = contrast[:, None] * features, (spreads[strata] / np.bincount(strata)[strata])[:, None]
    inside = members @ products, members @ (variances * features**2), spreads[large, None]
    totals = products.sum(axis=0), (variances * features**2).sum(axis=0), spreads.sum()
    outside = [total - part for total, part in zip(totals, inside, strict=True)]
    (gap, error), (other_gap, other_error) = (
        (total / spread, np.sqrt(variance.clip(0)) / spread + 1e-9) for total, variance, spread in (inside, outside)
    )
    sign, z, other_z = np.sign(gap), gap / error, other_gap / other_error
    # Where a thing is rarer, the same odds ratio makes a smaller gap. Where it is absent, there is no odds ratio.
    information = outside[1].clip(0) / (inside[1] + 1e-30)
    absent = information < _ABSENT * outside[2] / inside[2]
    by_odds = sign * (z * np.sqrt(information) - other_z) / np.sqrt(1 + information)
    by_gap = sign * (gap - other_gap) / np.hypot(error, other_error)
    alone = (sign * other_z < _NO_SIGN_Z) & (np.where(absent, by_gap, by_odds) > _INTERACTION_Z)
    best = np.abs(z).argmax(axis=0)
    return np.where(alone[best, np.arange(len(best))], large[best], ALL_STRATA)
