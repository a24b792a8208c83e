"""Runs the test over every family, and keeps what is significant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.embedding.sample import Sample
from stylediff.features.directions import UNNAMED, long_end, side_direction
from stylediff.features.families import FAMILIES
from stylediff.features.family import Context, Family, Role
from stylediff.features.phrases import PhraseFamily, asked_phrases
from stylediff.features.policy import PREFERENCES
from stylediff.features.presence import Presence
from stylediff.search.design import ALL_STRATA, Design
from stylediff.search.patterns import SMALLEST_MODE, Patterns, Shape, features, plain_pattern
from stylediff.search.strata import home_strata
from stylediff.search.testing import Sensitivity, run_test
from stylediff.stats.significance import LEVEL


@dataclass(frozen=True, eq=False)
class Signal:
    """One tested pattern. If its family's name for it is not `credible`, it still shows that the sets differ."""

    family: Family
    pattern: Patterns
    p_value: float | None
    credible: bool = True
    discount: float = 1.0

    @property
    def column(self) -> int:
        return int(self.pattern["column"])

    @property
    def shape(self) -> Shape:
        """More at the top of a column is told as any other shift."""
        shape: Shape = self.pattern["shape"].item()
        return "shift" if shape == "top" else shape

    @property
    def stratum(self) -> int:
        return int(self.pattern["stratum"])

    @property
    def tells_the_side(self) -> bool:
        telling = self.family.tells_the_side
        return telling is not None and bool(telling[self.column]) and self.credible and self.shape == "shift"

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value <= LEVEL

    @property
    def role(self) -> Role:
        return self.family.role if self.credible else "unnamed"

    @property
    def name(self) -> str:
        return self.family.names[self.column] if self.credible else UNNAMED

    @property
    def preference(self) -> float:
        own = float(np.broadcast_to(self.family.preference, len(self.family.names))[self.column])
        return self.discount * (own if self.credible else min(own, PREFERENCES["unnamed"]))


@dataclass(frozen=True, eq=False)
class Signals:
    """The `significant` patterns of the search, and the best pattern of each `asked` phrase, significant or not."""

    families: list[Family]
    significant: list[Signal]
    asked: list[Signal]
    sensitivity: Sensitivity


def find_signals(context: Context, only_asked: bool, level_share: float = 1.0) -> Signals:
    families = [family for build in ([asked_phrases] if only_asked else FAMILIES) if (family := build(context))]
    return signals_among(families, context, level_share, any_direction=not only_asked)


def signals_among(families: list[Family], context: Context, level_share: float, any_direction: bool) -> Signals:
    design = context.design
    if not design.two_sided:
        # A number has no sides, and so no look.
        families = [replace(each, tells_the_side=np.zeros(len(each.names), bool)) for each in families]
    vectors = context.latent.units if any_direction else None
    test = run_test([family.columns for family in families], design, vectors, level_share)
    significant, asked = [], []
    for family, patterns, p_values in zip(families, test.patterns, test.p_values, strict=True):
        rows = _placed(np.flatnonzero(p_values <= LEVEL), family, patterns, p_values, design)
        credible = _credible(family, patterns[rows], design)
        unnamed = rows[~credible & (patterns["shape"][rows] == "shift")]
        patterns["end"][unnamed] = long_end(family.scores[:, patterns["column"][unnamed]])
        signals = [
            Signal(family, patterns[row], float(p_values[row]), each)
            for row, each in zip(rows, credible.tolist(), strict=True)
        ]
        if family.role == "asked":
            asked = _answers(family, [signal for signal in signals if signal.credible], patterns, p_values)
        else:
            significant += signals
    if test.any_direction_p <= LEVEL:
        significant.append(Signal(side_direction(context), plain_pattern(0, "shift"), test.any_direction_p))
    return Signals(families, significant, asked, test.sensitivity(design))


def _placed(rows: Indices, family: Family, patterns: Patterns, p_values: Floats, design: Design) -> Indices:
    """Gives these patterns the stratum that each holds in, whichever test saw it, and keeps the best of equal ones."""
    if not design.large_strata or not len(rows):
        return rows
    rows = rows[np.argsort(p_values[rows], kind="stable")]
    rows = rows[np.sort(np.unique(patterns[["column", "shape", "size", "end"]][rows], return_index=True)[1])]
    patterns["stratum"][rows] = ALL_STRATA
    patterns["stratum"][rows] = home_strata(features(family.columns, patterns[rows], design), design)
    return rows


def _credible(family: Family, patterns: Patterns, design: Design) -> Mask:
    """A phrase that holds in one stratum must be in that stratum's pictures."""
    credible = family.credible(patterns)
    if isinstance(family, PhraseFamily) and family.presence:
        for stratum in set(patterns["stratum"].tolist()) - {ALL_STRATA}:
            local = patterns["stratum"] == stratum
            credible[local] = replace(family, drift=family.drift.within(stratum)).credible(patterns[local])
            credible[local] &= _is_among(family.presence, np.asarray(design.strata == stratum))[
                patterns["column"][local]
            ]
    return credible


def _is_among(presence: Presence, rows: Mask) -> Mask:
    """Whether the few of these images that score highest show each phrase."""
    top = np.sort(presence.scores[rows], axis=0)[-SMALLEST_MODE:]
    match = presence.mean_match((presence.scores >= top[0]) & rows[:, None])
    return np.asarray((top.mean(axis=0) > presence.limits.present_score) & (match > presence.limits.present_match))


def standing_out(signals: list[Signal], sample: Sample) -> list[Signal]:
    """Those on which a tenth of one set lies far outside the other's range, or failing any, all of them.

    Frame by frame, every slow drift of a recording is significant too.
    """

    def stands_out(scores: Floats, others: Floats) -> bool:
        low, high = np.quantile(others, [0.05, 0.95])
        return bool(np.mean((scores < 2 * low - high) | (scores > 2 * high - low)) > 0.1)

    sides = (sample.split(signal.family.scores[:, signal.column]) for signal in signals)
    return [
        each for each, (a, b) in zip(signals, sides, strict=True) if stands_out(a, b) or stands_out(b, a)
    ] or signals


def features_of(signals: Sequence[Signal], design: Design) -> Floats:
    """[units, signals]"""
    values = np.empty((len(design.unit_sizes), len(signals)), np.float32)
    for family in {signal.family for signal in signals}:
        own = [index for index, signal in enumerate(signals) if signal.family is family]
        values[:, own] = features(family.columns, np.stack([signals[index].pattern for index in own]), design)
    return values


def _answers(family: Family, credible: list[Signal], patterns: Patterns, p_values: Floats) -> list[Signal]:
    """Any real difference moves every phrase a little, so one that is not credible has no evidence for it."""
    answers = []
    for column in range(len(family.names)):
        p_value = float(p_values[patterns["column"] == column].min())
        otherwise = Signal(family, plain_pattern(column, "shift"), p_value if p_value > LEVEL else 1.0)
        answers.append(next((signal for signal in credible if signal.column == column), otherwise))
    return answers
