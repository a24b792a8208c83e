"""The search of two sets, from their vectors to distinct differences. compare and select both start here."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import standardized
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.features.family import Context
from stylediff.features.latent import LatentSpace
from stylediff.features.space import Space
from stylediff.grouping.copies import Copies
from stylediff.grouping.frames import has_clear_change
from stylediff.grouping.groups import GroupBy, Groups, find_groups, suspect_columns
from stylediff.search.design import Design
from stylediff.search.testing import Sensitivity
from stylediff.tasks.compare.differences import Difference, select_differences
from stylediff.tasks.compare.look import has_look
from stylediff.tasks.compare.results import Evidence
from stylediff.tasks.compare.signals import Signals, features_of, find_signals, standing_out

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
        suspects = suspect_columns(sample, groups) if self.differences else ()
        return Evidence(searched, independent, groups.reasons, suspects, self.by_frame)

    def explained(self) -> float | None:
        """The variance of the side that the named content predicts, over what it does with the best direction left."""
        design = self.context.design
        named = [each.signal for each in self.differences if each.signal.role in {"phrase", "axis"}]
        if not named or self.context.look:
            return None
        sides = design.unit_target - design.unit_target.mean()
        known = np.column_stack([np.ones(len(sides)), features_of(named, design)])
        residual = sides - known @ np.linalg.lstsq(known, sides)[0]
        everything = np.column_stack([known, standardized(design.by_unit(self.context.latent.separator(residual)[1]))])
        left = np.square(sides - everything @ np.linalg.lstsq(everything, sides)[0]).sum()
        total, unexplained = np.square(sides).sum(), np.square(residual).sum()
        return float(np.clip((total - unexplained) / (total - left + 1e-12), 0, 1))


def search_sets(
    a: Embedding,
    b: Embedding,
    space: Space,
    group_by: GroupBy,
    only_asked: bool = False,
    first: Collection[str] = (),
    level_share: float = 1.0,
) -> Search:
    """The differences named in `first` take with them all that they account for.

    A caller that runs several searches gives each a `level_share` of the false alarms. The shares add up to 1.
    """
    sample = Sample.of(a, b)
    copies = Copies(sample)
    groups = find_groups(sample, copies, group_by)
    design, by_frame = _design(sample, groups)
    latent = LatentSpace(sample, design)
    context = Context(sample, design, space, latent, look=space.axes_are_phrases and has_look(latent, design))
    signals = find_signals(context, only_asked, level_share)
    significant = standing_out(signals.significant, sample) if by_frame else signals.significant
    return Search(context, copies, groups, signals, select_differences(significant, context, first), by_frame)


def _design(sample: Sample, groups: Groups) -> tuple[Design, bool]:
    """And whether it counts every frame, as it does for a change far beyond a recording's own variation."""
    design = Design(sample.in_b, groups.numbers)
    if "frames" not in groups.reasons or min(design.unit_counts) >= _ENOUGH_BLOCKS:
        return design, False
    if has_clear_change(sample):
        return Design(sample.in_b, np.arange(len(sample))), True
    # So few blocks are the parts of one recording, and still depend on each other.
    return design if max(design.unit_counts) >= _FEWEST_BLOCKS else Design(sample.in_b, 0 * groups.numbers), False
