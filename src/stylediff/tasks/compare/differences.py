"""Selects the distinct differences among the signals, and puts them in the order to tell them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from stylediff.base.arrays import Floats, Mask, standardized
from stylediff.features.family import Context, Role
from stylediff.features.policy import PREFERENCES
from stylediff.search.design import ALL_STRATA, Design
from stylediff.search.selection import LEAST_KEPT, LEAST_KEPT_OF_NUMBER, forward_selection
from stylediff.stats.adjusted import Adjusted
from stylediff.tasks.compare.look import is_fine_detail, is_slight, look_names
from stylediff.tasks.compare.signals import Signal, features_of

# Two features that correlate this well pick out the same images. slices.py
SAME_IMAGES = 0.6


@dataclass(frozen=True, eq=False)
class Difference:
    """A signal that is worth telling, with those `folded` into it: `alike` on its side, `opposite` on the other."""

    signal: Signal
    more_in_b: bool
    look: bool = False
    alike: tuple[Signal, ...] = ()
    opposite: tuple[Signal, ...] = ()
    goes_with: str | None = None

    @classmethod
    def alone(cls, signal: Signal, context: Context) -> "Difference":
        gap = Adjusted(features_of([signal], context.design), context.design.contrast).gaps[0]
        return cls(signal, bool(gap > 0))

    @property
    def signals(self) -> tuple[Signal, ...]:
        return self.signal, *self.alike, *self.opposite


def select_differences(signals: Sequence[Signal], context: Context, first: Collection[str] = ()) -> list[Difference]:
    """Every signal is in one of them. Those named in `first` are chosen before any other, and then a look."""
    if not signals:
        return []
    design, values = context.design, features_of(signals, context.design)
    whole = Adjusted(values, design.contrast)
    roles, shapes = (np.array([getattr(signal, part) for signal in signals]) for part in ("role", "shape"))
    columns = np.array([hash((signal.family, signal.family.subject_of(signal.column))) for signal in signals])
    slight = is_slight(context.sample)
    leads = look_names(signals, context, slight)
    unnamed_shift = (roles == "unnamed") & (shapes != "rare")
    # A look moves every measurement of the pixels and every direction. Only re-encoding leaves rare modes to be seen.
    by_encoding = slight and (leads & (roles == "encoding")).any()
    is_look = np.array([each.role == "phrase" and each.tells_the_side for each in signals])
    of_look = (roles == "pixel") | is_look | context.look & (unnamed_shift if by_encoding else roles == "unnamed")
    if (leads & (roles == "unnamed")).any() and (measured := (roles == "pixel") & (shapes == "shift")).any():
        # With no name for the look, the best measurement is told beside it.
        of_look[np.where(measured, whole.strengths(), -1).argmax()] = False

    def effect(chosen: int) -> tuple[Floats, Mask]:
        signal = signals[chosen]
        # A shift of every image leaves no trace within a side, so regression cannot say what goes with it.
        same_shift = of_look & leads[chosen] | unnamed_shift & unnamed_shift[chosen]
        settled = (columns == columns[chosen]) | same_shift
        if leads[chosen] or signal.tells_the_side or (context.look and signal.family.kind == "file"):
            return values[:, :0], settled
        # Its scores are allowed for too, also bent at their mean, so that what follows them in a curve is explained.
        scores = standardized(signal.family.scores[:, [signal.column]])
        explained = np.hstack([values[:, [chosen]], design.held(np.hstack([scores, scores.clip(0)]))])
        # An echo in one stratum is explained by that stratum's part of it.
        strata = {signal.stratum} if signal.stratum else {ALL_STRATA, *(each.stratum for each in signals)}
        return np.hstack([explained * design.in_stratum(stratum) for stratum in sorted(strata)]), settled

    priority = leads + 2.0 * np.array([signal.name.lower() in first for signal in signals])
    preferences = np.array([signal.preference for signal in signals])
    # More at one end is also further from the middle, so a shift is the plainer account of the two.
    preferences *= np.where(shapes == "shift", 1, PREFERENCES["other shape"])
    least_kept = np.where((roles == "unnamed") | design.two_sided, LEAST_KEPT, LEAST_KEPT_OF_NUMBER)
    differences = []
    for step in forward_selection(values, design.contrast, preferences, priority, effect, least_kept):
        more_in_b = whole.gaps > 0
        same_side = more_in_b[step.folded] == more_in_b[step.chosen]
        alike, opposite = (tuple(signals[row] for row in step.folded[side]) for side in (same_side, ~same_side))
        look = bool(leads[step.chosen])
        difference = Difference(signals[step.chosen], bool(more_in_b[step.chosen]), look, alike, opposite)
        # Errors follow like phrases so nearly alike that the strongest of them is a matter of chance.
        renamable = (
            difference.signal.shape == "rare" or not design.two_sided
        ) and difference.signal.name.lower() not in first
        differences.append(_best_named(difference, design) if renamable else difference)
    return sorted(differences, key=lambda difference: _lateness(difference, slight))


def _best_named(mode: Difference, design: Design) -> Difference:
    """Many phrases pick out the same images. This takes the one on which those images score highest."""
    phrases = [
        each for each in (mode.signal, *mode.alike) if each.role == "phrase" and each.stratum == mode.signal.stratum
    ]
    if not phrases or mode.signal.family.kind != "content" or mode.signal.role == "axis":
        return mode
    own = features_of([mode.signal], design)[:, 0]
    if mode.signal.shape != "rare":
        likeness = standardized(own) @ standardized(features_of(phrases, design)) / len(own)
        if not (phrases := list(compress(phrases, likeness > SAME_IMAGES))):
            return mode
    members = np.square(own.clip(0))
    best = max(phrases, key=lambda each: float(members @ design.by_unit(each.family.scores[:, each.column])))
    return replace(mode, signal=best, alike=tuple(each for each in (mode.signal, *mode.alike) if each is not best))


def with_companions(differences: Sequence[Difference], context: Context) -> list[Difference]:
    """Adds what is worth telling even where another difference accounts for it.

    That is how the files are stored; and, if there are only measurements, the kind of image that goes with them.
    """
    told = {difference.signal.name for difference in differences}
    pictured = [each for each in differences if each.signal.role != "column"]
    measured_only = all(each.signal.family.kind == "file" and not each.look for each in pictured)
    companions: dict[Role, Difference] = {}
    for difference in differences:
        leader = difference.signal
        for signal in difference.signals[1:]:
            stored = signal.role == "encoding" != leader.role and signal.name not in told
            shown = signal.role == "unnamed" and leader.role == "pixel" and measured_only
            if (stored or shown) and signal.role not in companions:
                companions[signal.role] = replace(Difference.alone(signal, context), goes_with=leader.name)
    return [*differences, *companions.values()]


def _lateness(difference: Difference, slight: bool) -> int:
    """A visible look comes first, then what the pictures show, and then encoding with what it could be behind."""
    signal = difference.signal
    if signal.role == "encoding":
        return 2
    if difference.look:
        return 0
    return 2 if is_fine_detail(signal) or (signal.role == "unnamed" and slight) else 1
