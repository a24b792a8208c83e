"""Which images a user marks to check a share. scripts/interval.js turns the marks into an interval."""

import numpy as np

from stylediff.base.arrays import Indices, Mask, random_order
from stylediff.report.ledger import Scored

MARKS = 40


def is_checkable(column: Scored) -> bool:
    """A plain share of the images that show a named thing. Files and columns are counted, and need no check."""
    finding = column.finding
    if finding is None or finding.kind != "content" or finding.slice or column.extras:
        return False
    return finding.named and finding.shape != "spread" and (finding.profile.by_presence or finding.examined is not None)


def stratified_sample(counted: Mask, among: Mask, marks: int = MARKS) -> Indices:
    """Random rows from the counted images and from the others, in one random order.

    Each stratum's part grows with the root of its size, which gives the narrowest interval when few marks are wrong.
    """
    order = random_order(len(counted))
    inside, outside = (order[(among & (counted == wanted))[order]] for wanted in (True, False))
    wanted = round(marks * len(inside) ** 0.5 / (len(inside) ** 0.5 + len(outside) ** 0.5 or 1))
    inside = inside[: max(wanted, 1, marks - len(outside))][: marks - bool(len(outside))]
    return np.random.default_rng(0).permutation(np.concatenate([inside, outside[: marks - len(inside)]]))
