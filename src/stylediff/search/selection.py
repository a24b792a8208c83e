"""Forward selection: from many significant features to a few distinct ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.adjusted import Adjusted

# The stopping rule. With the earlier choices allowed for, a feature must keep this part of its gap, and that part must
# be this many standard errors. A difference of its own keeps all; an echo keeps some, as no feature is exact.
LEAST_KEPT, LEAST_Z = 0.75, 3.5
# Causes of errors often go together, and all follow the errors weakly, which leaves echoes little to keep. slices.py
LEAST_KEPT_OF_NUMBER = 0.5

Effect = Callable[[int], tuple[Floats, Mask]]
"""Of choosing a feature: the columns to allow for from then on, and the features that could not be told from it."""


@dataclass(frozen=True, eq=False)
class Step:
    """`strength` is the chosen feature's correlation with the target, given the earlier ones.

    `folded` are the features that it closed, strongest first.
    """

    chosen: int
    strength: float
    folded: Indices


def forward_selection(
    features: Floats,
    target: Floats | Mask,
    preferences: Floats,
    first: Floats,
    effect: Effect,
    least_kept: Floats | float = LEAST_KEPT,
) -> Iterator[Step]:
    """Takes the open feature whose strength times its preference is largest, among those highest in `first`."""
    adjusted, is_open = Adjusted(features, target), np.ones(features.shape[1], bool)
    while is_open.any():
        strengths = adjusted.strengths()
        merit = (strengths * preferences).round(5)
        chosen = int(np.where(is_open, merit + 2 * first, -1).argmax())
        explained, settled = effect(chosen)
        adjusted.remove(explained)
        is_open[chosen] = False
        spent = (adjusted.kept() < least_kept) | (np.abs(adjusted.z_scores()) < LEAST_Z)
        closed = np.flatnonzero(is_open & (spent | settled))
        is_open[closed] = False
        yield Step(chosen, float(strengths[chosen]), closed[np.argsort(-merit[closed], kind="stable")])
