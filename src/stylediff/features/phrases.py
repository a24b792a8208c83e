"""Families of phrases: the vocabulary's, and those that the user asked about."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Mask
from stylediff.base.blas import product
from stylediff.features.drift import Drift
from stylediff.features.family import Context, Family, Role, separates
from stylediff.features.policy import CLUSTERED_WEIGHT, LOOK_GAP, LOOK_TOPICS, PREFERENCES, PRIORS, RESTATING_TOPICS
from stylediff.features.presence import Presence
from stylediff.features.vocabulary import Vocabulary
from stylediff.search.patterns import SMALLEST_MODE, Columns, Patterns


@dataclass(frozen=True, eq=False, kw_only=True)
class PhraseFamily(Family):
    nameable: Mask
    drift: Drift

    def credible(self, patterns: Patterns) -> Mask:
        """A phrase must be in the pictures, and differ by more than unrelated phrases do."""
        assert self.presence is not None and self.tells_the_side is not None
        presence, which = self.presence, patterns["column"]
        broad = self.tells_the_side[which] | self.nameable[which] & self.drift.is_exceeded(presence, which)
        rare = self.drift.allowance < presence.mixture.width[which]
        # What nearly every image shows tells the sets apart only by accident.
        telling = ~presence.everywhere[which] | (self.role == "asked")
        return np.asarray(np.where(patterns["shape"] == "rare", rare, broad) & telling)


def vocabulary_phrases(context: Context) -> Family | None:
    """Those of which at least a few images have a trace."""
    if (vocabulary := context.space.vocabulary) is None:
        return None
    vectors, limits = context.sample.vectors, vocabulary.calibration
    matches = product(vocabulary.meanings, vectors.T)
    matched = np.flatnonzero(np.count_nonzero(matches > limits.present_match, axis=1) >= SMALLEST_MODE)
    scores = product(vocabulary.axes.directions_of(matched), vectors.T)
    kept = np.count_nonzero(scores > limits.present_score, axis=1) >= SMALLEST_MODE / 2
    if not kept.any():
        return None
    measured = np.ascontiguousarray(scores[kept].T), np.ascontiguousarray(matches[matched[kept]].T)
    return _family("phrase", vocabulary.take(matched[kept]), context, *measured)


def asked_phrases(context: Context) -> Family | None:
    return None if context.space.asked is None else phrase_family("asked", context.space.asked, context)


def phrase_family(role: Role, phrases: Vocabulary, context: Context) -> Family:
    vectors = context.sample.vectors
    return _family(role, phrases, context, phrases.axes.scores(vectors), vectors @ phrases.meanings.T)


def _family(role: Role, phrases: Vocabulary, context: Context, scores: Floats, matches: Floats) -> Family:
    vectors, space = context.sample.vectors, context.space
    assert space.vocabulary is not None and phrases.axes.directions is not None
    presence = Presence(scores, matches, phrases.calibration)
    drift = Drift(space.vocabulary.axes.scores(vectors, slice(None, None, 20)), context.design, context.look)

    preference = phrases.trust(presence.fit)
    preference *= np.where(np.isin(phrases.topics, list(RESTATING_TOPICS)), PREFERENCES["restatement"], 1)
    preference *= 1 if space.axes_are_phrases else PREFERENCES["last"]
    # A look would put one side's images at the top of every phrase.
    may_be_rare = presence.somewhere & (not context.look)
    columns = Columns(
        presence.evidence(scores),
        PRIORS[role],
        weights=np.where(presence.clustered, CLUSTERED_WEIGHT, 1.0),
        one_ended=True,
        tails=context.latent.tails(phrases.axes.directions) if may_be_rare.any() else None,
        may_be_rare=may_be_rare,
    )
    of_look = np.zeros(len(preference), bool)
    if context.look:
        of_look = np.isin(phrases.topics, list(LOOK_TOPICS)) | separates(scores, context.sample.in_b)
    by_degree = (presence.clustered | presence.graded & presence.somewhere) & ~of_look
    in_a, in_b = (side.mean(axis=0) for side in context.sample.split(scores > presence.mixture.cut))
    return PhraseFamily(
        role,
        phrases.axes.names,
        scores,
        columns,
        preference,
        phrases.axes,
        presence,
        tells_the_side=presence.countable & (np.abs(in_b - in_a) > LOOK_GAP),
        nameable=presence.countable | by_degree,
        drift=drift,
    )
