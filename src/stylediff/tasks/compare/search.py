"""The search of two sets, from their vectors to distinct differences. compare and select both start here."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import standardized
from stylediff.base.blas import one_blas_thread
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.features.conditions import NO_CONDITIONS, Conditions
from stylediff.features.family import Context, pooled_rows
from stylediff.features.latent import LatentSpace
from stylediff.features.space import Space
from stylediff.grouping.copies import Copies
from stylediff.grouping.frames import has_clear_change
from stylediff.grouping.groups import GroupBy, Groups, suspect_columns
from stylediff.search.design import Design
from stylediff.search.testing import Sensitivity
from stylediff.tasks.compare.differences import Difference, select_differences
from stylediff.tasks.compare.grouping import groups_under, with_parts_overlaid
from stylediff.tasks.compare.look import has_look
from stylediff.tasks.compare.results import Evidence
from stylediff.tasks.compare.signals import Signals, features_of, find_signals, standing_out
from stylediff.tasks.compare.slices import toward_failures

# "Same" would mean little from sets that could miss an attribute in 90% of one and 10% of the other.
_WIDEST_GAP_MISSED = 0.8
_FEWEST_BLOCKS, _ENOUGH_BLOCKS = 18, 30


@dataclass(frozen=True, eq=False)
class Search:
    context: Context
    copies: Copies
    groups: Groups
    signals: Signals
    differences: list[Difference]
    by_frame: bool

    @property
    def sensitivity(self) -> Sensitivity:
        return self.signals.sensitivity

    @property
    def too_few(self) -> bool:
        return self.sensitivity.share_gap > _WIDEST_GAP_MISSED

    def evidence(self) -> Evidence:
        sample, groups = self.context.sample, self.groups
        searched, independent = (len(sample.a), len(sample.b)), Design(sample.in_b, groups.numbers).unit_counts
        suspects = (
            suspect_columns(with_parts_overlaid(sample, self.context.conditions), groups) if self.differences else ()
        )
        units = tuple(np.full(len(side), -1) for side in sample.whole)
        for own, rows, numbers in zip(units, *map(sample.split, (sample.rows, self.context.design.units)), strict=True):
            own[rows] = numbers
        return Evidence(searched, independent, groups.reasons, suspects, self.by_frame, units, groups.column)

    def explained(self) -> float | None:
        """The variance of the side that the named content predicts, over what it does with the best direction left."""
        design = self.context.design
        named = [each.signal for each in self.differences if each.signal.role in {"phrase", "axis"}]
        if not named or self.context.look or not design.is_plain:
            return None
        sides = design.unit_target - design.unit_target.mean()
        known = np.column_stack([np.ones(len(sides)), features_of(named, design)])
        residual = sides - known @ np.linalg.lstsq(known, sides)[0]
        everything = np.column_stack([known, standardized(design.by_unit(self.context.latent.separator(residual)[1]))])
        left = np.square(sides - everything @ np.linalg.lstsq(everything, sides)[0]).sum()
        total, unexplained = np.square(sides).sum(), np.square(residual).sum()
        return float(np.clip((total - unexplained) / (total - left + 1e-12), 0, 1))


@one_blas_thread()
def search_sets(
    a: Embedding,
    b: Embedding,
    space: Space,
    group_by: GroupBy,
    only_asked: bool = False,
    first: Collection[str] = (),
    level_share: float = 1.0,
    conditions: Conditions = NO_CONDITIONS,
) -> Search:
    """The differences named in `first` take with them all that they account for.

    A caller that runs several searches gives each a `level_share` of the false alarms. The shares add up to 1.
    """
    sample = Sample.of(a, b)
    copies = Copies(sample)
    groups = groups_under(conditions, sample, copies, group_by)
    rows, outcome = pooled_rows(sample), conditions.outcome
    design, by_frame = (Design(outcome.tamed[rows], groups.numbers), False) if outcome else _design(sample, groups)
    if conditions.strata is not None:
        design = replace(design, strata=conditions.strata[rows])
    latent = LatentSpace(sample, design)
    look = design.two_sided and space.axes_are_phrases and has_look(latent, design)
    context = Context(sample, design, space, latent, look, conditions, groups.numbers if by_frame else None)
    signals = find_signals(context, only_asked, level_share)
    significant = standing_out(signals.significant, sample) if by_frame else signals.significant
    if outcome:
        differences = select_differences(toward_failures(significant, context), context, first)
    else:
        # Between two sets, a column must not take the place of what the pictures show.
        kinds = ([each for each in significant if (each.role == "column") == wanted] for wanted in (False, True))
        differences = [each for kind in kinds for each in select_differences(kind, context, first)]
    return Search(context, copies, groups, signals, differences, by_frame)


def _design(sample: Sample, groups: Groups) -> tuple[Design, bool]:
    """And whether it counts every frame, as it does for a change far beyond a recording's own variation."""
    design = Design(sample.in_b, groups.numbers)
    if "frames" not in groups.reasons or min(design.unit_counts) >= _ENOUGH_BLOCKS:
        return design, False
    if has_clear_change(sample):
        return Design(sample.in_b, np.arange(len(sample))), True
    # So few blocks are the parts of one recording, and still depend on each other.
    return design if max(design.unit_counts) >= _FEWEST_BLOCKS else Design(sample.in_b, 0 * groups.numbers), False
