"""From many significant patterns to a few distinct ones, each ranked on what the earlier ones leave unexplained."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.findings.candidates import GOOD_MATCH, Candidates
from stylediff.findings.patterns import Patterns, features
from stylediff.findings.sample import Sample
from stylediff.findings.testing import Tested
from stylediff.stats.neighbours import squared_lengths
from stylediff.stats.significance import LEVEL

# A later finding must keep this much of its gap once the earlier ones are allowed for ...
_KEPT_GAP = 0.6
# ... and a broad one must still stand this many standard errors, and standard deviations, apart.
_LATER_Z = 4.0
_LATER_GAP = 0.15
# Of two different things that nearly tie, either may be the cause, so the second may keep less.
_RIVAL_MERIT = 0.9
_RIVAL_KEPT_GAP = 0.15
# A phrase's gap counts for less the worse it fits its images, down to this for a direction with no name.
_UNNAMED_TRUST = 0.6
_RELATED = 0.3
_SYNONYM = 0.6
_MOST_PATTERNS = 2000
_FOLDED_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Choice:
    """A pattern worth reporting. `strength` is its correlation with the side, given the earlier choices."""

    candidates: Candidates
    pattern: Patterns
    p_value: float | None
    strength: float
    alike: tuple[str, ...] = ()
    opposite: tuple[str, ...] = ()
    goes_with: str | None = None

    @property
    def axis(self) -> int:
        return int(self.pattern["axis"])

    @property
    def name(self) -> str:
        return self.candidates.axes.names[self.axis]

    @property
    def topic(self) -> str | None:
        return self.candidates.vocabulary.topics[self.axis] if self.candidates.vocabulary else None

    def feature(self, sample: Sample) -> Floats:
        return features(self.candidates, self.pattern[None], sample)[:, 0]


class Adjusted:
    """Features' gaps between the sides, with chosen features regressed out.

    The regression is within sides. Across them, one feature that separates the sets would explain away all others.
    """

    def __init__(self, values: Floats, in_b: Mask) -> None:
        self._in_b = in_b
        self._balance = float(in_b.mean() * (1 - in_b.mean()))
        self._removed: list[tuple[Floats, float]] = []
        self._within, self.gaps = self._split(values)
        self.first_gaps = self.gaps.copy()
        self._first_variances = self._variances()

    def _split(self, values: Floats) -> tuple[Floats, Floats]:
        means = np.stack([values[~self._in_b].mean(axis=0), values[self._in_b].mean(axis=0)])
        return values - means[self._in_b.astype(np.intp)], means[1] - means[0]

    def _variances(self) -> Floats:
        return squared_lengths(self._within.T) / len(self._within) + 1e-12

    def remove(self, feature: Floats) -> None:
        within, gaps = self._split(feature[:, None].astype(np.float32))
        column, gap = within[:, 0], float(gaps[0])
        for earlier, earlier_gap in self._removed:
            overlap = float(earlier @ column)
            column, gap = column - overlap * earlier, gap - overlap * earlier_gap
        length = float(np.linalg.norm(column))
        if length > 1e-3 * feature.std() * len(feature) ** 0.5:
            self._removed.append((column / length, gap / length))
            slopes = column / length @ self._within
            self._within -= np.outer(column / length, slopes)
            self.gaps -= slopes * gap / length

    def strengths(self) -> Floats:
        between = self._balance * self.gaps**2
        return np.sqrt(between / (between + self._variances()))

    def kept(self) -> Floats:
        return self.gaps / np.where(self.first_gaps == 0, 1, self.first_gaps)

    def stand_apart(self, least_z: Floats) -> Mask:
        z = np.abs(self.gaps) / np.sqrt(self._variances() / (self._balance * len(self._in_b)))
        apart: Mask = (z > least_z) & (np.abs(self.gaps) > _LATER_GAP * np.sqrt(self._first_variances))
        return apart


def choose_distinct(pools: Sequence[Tested], sample: Sample, limit: int) -> list[Choice]:
    picked = [_significant(pool, sample) for pool in pools]
    if not any(map(len, picked)):
        return []
    patterns = np.concatenate([pool.patterns[rows] for pool, rows in zip(pools, picked, strict=True)])
    p_values = np.concatenate([pool.p_values[rows] for pool, rows in zip(pools, picked, strict=True)])
    owners = np.repeat(np.arange(len(pools)), list(map(len, picked)))
    parts = [(pool.candidates, patterns[owners == index]) for index, pool in enumerate(pools)]
    adjusted = Adjusted(np.hstack([features(*part, sample) for part in parts]), sample.unit_in_b)
    worded = any(pool.candidates.vocabulary for pool in pools)
    trust = np.concatenate([_trust(*part, worded) for part in parts])
    phrases = np.concatenate([np.full(len(part), candidates.vocabulary is not None) for candidates, part in parts])
    rare = patterns["shape"] == "rare"
    unnamed = np.array([pool.candidates.role == "unnamed" for pool in pools])[owners]

    choices: list[Choice] = []
    still_open = np.ones(len(patterns), bool)
    while still_open.any() and len(choices) < limit:
        strengths = adjusted.strengths()
        merit = np.where(still_open, (strengths * trust).round(5), -1)
        best = int(merit.argmax())
        candidates, axis = pools[owners[best]].candidates, patterns["axis"][best]
        same_axis = (owners == owners[best]) & (patterns["axis"] == axis)
        for column in features(candidates, patterns[[best]], sample).T[0], *_profile(candidates, axis, sample):
            adjusted.remove(column)

        likeness = np.zeros(len(patterns))
        likeness[owners == owners[best]] = candidates.likeness(axis)[patterns["axis"][owners == owners[best]]]
        if not choices:
            rivals = phrases & (merit > _RIVAL_MERIT * merit[best])
        rivals &= likeness < _RELATED
        needed = np.select(
            [same_axis | (likeness == 1), likeness > _SYNONYM, rivals, rare | unnamed | (likeness > _RELATED)],
            [np.inf, 0.9, _RIVAL_KEPT_GAP, 0.75],
            _KEPT_GAP,
        )
        closed = (adjusted.kept() < needed) | ~adjusted.stand_apart(np.where(rare | rivals, 3, _LATER_Z))
        folded = np.argsort(-merit)
        folded = folded[(still_open & closed & phrases & ~same_axis & (merit > 0.7 * merit[best]))[folded]]
        same_side = adjusted.first_gaps[folded] * adjusted.first_gaps[best] > 0
        alike, opposite = (
            tuple(dict.fromkeys(pools[owners[row]].candidates.axes.names[patterns["axis"][row]] for row in rows))
            for rows in (folded[same_side], folded[~same_side])
        )
        p_value, strength = float(p_values[same_axis].min()), float(strengths[best])
        choices.append(Choice(candidates, patterns[best], p_value, strength, alike[:_FOLDED_SHOWN], opposite[:1]))
        still_open &= ~closed
    return choices


def _profile(candidates: Candidates, axis: int, sample: Sample) -> list[Floats]:
    """The axis and its bend at the mean, so that what follows it in a curve is also explained."""
    values = candidates.standard[:, axis]
    return [sample.by_unit(values), sample.by_unit(values.clip(0))]


def _significant(pool: Tested, sample: Sample) -> Indices:
    rows = np.sort(np.argsort(pool.p_values, kind="stable")[:_MOST_PATTERNS])
    rows = rows[pool.p_values[rows] <= LEVEL]
    # A set with more at one end only is also further from the middle. Spread means more at both.
    spreads = rows[pool.patterns["shape"][rows] == "spread"]
    as_shifts = pool.patterns[spreads]
    as_shifts["shape"] = "shift"
    wider, moved = (
        np.abs(Adjusted(features(pool.candidates, part, sample), sample.unit_in_b).gaps)
        for part in (pool.patterns[spreads], as_shifts)
    )
    return np.setdiff1d(rows, spreads[wider < moved])


def _trust(candidates: Candidates, patterns: Patterns, worded: bool) -> Floats:
    if candidates.role == "unnamed":
        # Coordinates cannot be misnamed, so beside them a direction with no name comes last.
        return np.full(len(patterns), _UNNAMED_TRUST if worded else 0.01)
    return trust_in_match(candidates.match(patterns["axis"], patterns["size"]))


def trust_in_match(match: Floats) -> Floats:
    return np.sqrt((match / GOOD_MATCH).clip(_UNNAMED_TRUST**2, 1))
