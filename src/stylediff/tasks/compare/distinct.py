"""From many significant patterns to a few distinct ones, each ranked on what the earlier ones leave unexplained."""

from collections.abc import Sequence

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.significance import LEVEL
from stylediff.tasks.compare.candidates import RELATED, SYNONYM, Candidates, trust_in_match
from stylediff.tasks.compare.choice import Choice, folded_names
from stylediff.tasks.compare.patterns import Patterns, features
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.compare.testing import Tested

# The part of its gap that a later finding must keep once the earlier ones are allowed for. An independent difference
# keeps all of it. An echo keeps some, because no axis measures its attribute perfectly.
_KEEP_AS_SYNONYM, _KEEP_IF_DOUBTFUL, _KEEP, _KEEP_AS_RIVAL = 0.9, 0.75, 0.6, 0.15
# Of two unrelated phrases that nearly tie for first, either may be the cause.
_RIVAL_MERIT = 0.85
# What is left must also be this many standard errors, and standard deviations.
_LEAST_Z, _LEAST_Z_IF_RARE_OR_RIVAL, _LEAST_EFFECT = 4.0, 3.0, 0.15
_SAME_IMAGES = 0.7
_UNNAMED_MATCH = 0.14
_MOST_UNNAMED = 2
_MOST_PATTERNS = 2000


def choose_distinct(pools: Sequence[Tested], sample: Sample, limit: int) -> list[Choice]:
    picked = [_significant(pool, sample) for pool in pools]
    if not any(map(len, picked)):
        return []
    parts = [(pool.candidates, pool.patterns[rows]) for pool, rows in zip(pools, picked, strict=True)]
    patterns = np.concatenate([part for _, part in parts])
    p_values = np.concatenate([pool.p_values[rows] for pool, rows in zip(pools, picked, strict=True)])
    owners = np.repeat(np.arange(len(pools)), list(map(len, picked)))
    names = np.array([candidates.axes.names[axis] for candidates, part in parts for axis in part["axis"]])
    phrases = np.array([candidates.vocabulary is not None for candidates, _ in parts])[owners]
    unnamed = np.array([candidates.role == "unnamed" for candidates, _ in parts])[owners]
    rare = patterns["shape"] == "rare"
    worded = any(candidates.vocabulary for candidates, _ in parts)
    trust = np.concatenate([_trust(*part, worded) for part in parts])
    adjusted = Adjusted(np.hstack([features(*part, sample) for part in parts]), sample.unit_in_b)

    choices: list[Choice] = []
    still_open = np.ones(len(patterns), bool)
    while still_open.any() and len(choices) < limit:
        strengths = adjusted.strengths()
        merit = np.where(still_open, (strengths * trust).round(5), -1)
        best = int(merit.argmax())
        if rare[best] and phrases[best]:
            alike = np.flatnonzero(rare & phrases & still_open & (adjusted.correlations(best) > _SAME_IMAGES))
            alike = np.array([best, *alike[np.argsort(-merit[alike])]])
            best = int(alike[_fittest_phrase(parts[owners[best]][0], patterns[alike], sample)])
        candidates, axis, same_pool = parts[owners[best]][0], patterns["axis"][best], owners == owners[best]
        adjusted.remove(_explained_by(candidates, patterns[[best]], sample))

        same_axis = same_pool & (patterns["axis"] == axis)
        likeness = np.zeros(len(patterns))
        likeness[same_pool] = candidates.likeness(axis)[patterns["axis"][same_pool]]
        if not choices:
            rivals = phrases & (merit > _RIVAL_MERIT * merit[best])
        rivals &= likeness < RELATED
        must_keep = np.select(
            [same_axis | (likeness == 1), likeness > SYNONYM, rivals, rare | unnamed | (likeness > RELATED)],
            [np.inf, _KEEP_AS_SYNONYM, _KEEP_AS_RIVAL, _KEEP_IF_DOUBTFUL],
            _KEEP,
        )
        closed = (adjusted.kept() < must_keep) | (adjusted.effect_sizes() < _LEAST_EFFECT * ~rare)
        closed |= adjusted.z_scores() < np.where(rare | rivals, _LEAST_Z_IF_RARE_OR_RIVAL, _LEAST_Z)

        folded = np.argsort(-merit)
        folded = folded[(closed & phrases & ~same_axis & (merit > 0.7 * merit[best]))[folded]]
        others = folded_names(names[folded].tolist(), adjusted.first_gaps[folded] * adjusted.first_gaps[best] > 0)
        p_value = float(p_values[same_axis].min())
        choices.append(Choice(candidates, patterns[best], p_value, float(strengths[best]), *others))
        still_open &= ~closed
        if sum(choice.candidates.role == "unnamed" for choice in choices) == _MOST_UNNAMED:
            still_open &= ~unnamed
    return choices


def _fittest_phrase(words: Candidates, patterns: Patterns, sample: Sample) -> int:
    """Many phrases pick out the same few images as the first pattern. This is the one that describes them best."""
    assert words.vocabulary
    members, vectors = features(words, patterns[:1], sample)[:, 0] ** 2, sample.by_unit(sample.vectors)
    # Less half of the average image, so that what all images show does not win.
    typical = members @ vectors / members.sum() - vectors.mean(axis=0) / 2
    return int((words.vocabulary.meanings[patterns["axis"]] @ typical).argmax())


def _explained_by(candidates: Candidates, pattern: Patterns, sample: Sample) -> Floats:
    """The pattern, its axis, and that axis bent at its mean, so that what follows it in a curve is also explained."""
    values = candidates.standard[:, pattern["axis"]]
    return np.hstack([features(candidates, pattern, sample), sample.by_unit(values), sample.by_unit(values.clip(0))])


def _significant(pool: Tested, sample: Sample) -> Indices:
    rows = np.sort(np.argsort(pool.p_values, kind="stable")[:_MOST_PATTERNS])
    rows = rows[pool.p_values[rows] <= LEVEL]
    # A set with more at one end only is also further from the middle. Spread means more at both, so where the
    # axis has a better account of the difference, it gives way.
    spreads = rows[pool.patterns["shape"][rows] == "spread"]
    as_shifts = pool.patterns[spreads]
    as_shifts["shape"] = "shift"
    wider, moved = (
        np.abs(Adjusted(features(pool.candidates, part, sample), sample.unit_in_b).gaps)
        for part in (pool.patterns[spreads], as_shifts)
    )
    has_other = np.isin(as_shifts["axis"], pool.patterns["axis"][np.setdiff1d(rows, spreads)])
    return np.setdiff1d(rows, spreads[(wider < 1.5 * moved) & has_other])


def _trust(candidates: Candidates, patterns: Patterns, worded: bool) -> Floats:
    if candidates.role == "unnamed":
        # Coordinates cannot be misnamed, so beside them a direction with no name comes last.
        return trust_in_match(np.full(len(patterns), _UNNAMED_MATCH if worded else 1e-4))
    return trust_in_match(candidates.match(patterns["axis"], patterns["size"]))
