"""Tests the phrases that some window of a frame shows, and selects those that the whole images do not account for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask, standardized
from stylediff.base.errors import StyleDiffError
from stylediff.features.family import Context
from stylediff.features.policy import LEAST_Z, PRIORS
from stylediff.features.windows import Sightings
from stylediff.search.design import ALL_STRATA, Design
from stylediff.search.patterns import Columns
from stylediff.search.selection import LEAST_KEPT, forward_selection
from stylediff.search.testing import run_test
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.significance import LEVEL
from stylediff.tasks.compare.differences import SAME_IMAGES, Difference
from stylediff.tasks.compare.search import Search
from stylediff.tasks.compare.signals import Signal
from stylediff.tasks.compare.viewer import Viewer


@dataclass(frozen=True, eq=False)
class CloseSearch:
    """Of these `rows` of the sample. The last phrases of the `sightings` are the `asked` ones.

    A phrase that was not tested, or that cannot be believed, has a p-value of 1.
    """

    context: Context
    rows: Indices
    design: Design
    sightings: Sightings
    asked: Indices
    p_values: Floats
    more_in_b: Mask

    @property
    def examined(self) -> tuple[int, int]:
        in_b = int(self.design.high.sum())
        return len(self.rows) - in_b, in_b

    def distinct(self, whole: Sequence[Difference], first: Collection[str]) -> list[int]:
        """The significant phrases that say something which the differences of the `whole` images do not."""
        found = np.setdiff1d(np.flatnonzero(self.p_values <= LEVEL), self.asked)
        if not len(found):
            return []
        leaders = [each.signal for each in whole if each.signal.role != "column"]
        scores = [each.family.scores[self.rows, each.column] for each in leaders]
        values = standardized(np.column_stack([*scores, self.sightings.evidence[:, found]]))
        features, names = self.design.held(values), [each.name for each in leaders] + self.names(found)
        priority = np.array([2.0 * (name.lower() in first) for name in names])
        priority[: len(leaders)] += np.fromiter(map(_is_counted, leaders), bool)

        def effect(chosen: int) -> tuple[Floats, Mask]:
            own = values[:, [chosen]]
            return self.design.held(np.hstack([own, own.clip(0)])), np.zeros(len(names), bool)

        preferences = np.concatenate([[each.preference for each in leaders], np.ones(len(found))])
        chosen = []
        for step in forward_selection(features, self.design.contrast, preferences, priority, effect):
            if step.chosen >= len(leaders):
                own, alike = found[step.chosen - len(leaders)], step.folded[step.folded >= len(leaders)] - len(leaders)
                chosen.append(own if priority[step.chosen] else self._best_named(own, found[alike]))
        return chosen

    def explains(self, phrase: int, difference: Difference) -> bool:
        """Whether the whole images differ in this way mostly where the phrase is seen."""
        scores = difference.signal.family.scores[self.rows][:, [difference.signal.column]]
        adjusted = Adjusted(self.design.held(standardized(scores)), self.design.contrast)
        adjusted.remove(self.design.held(self.sightings.evidence[:, [phrase]]))
        return bool(adjusted.kept()[0] < LEAST_KEPT)

    def names(self, phrases: Indices) -> list[str]:
        return [self.sightings.phrases.axes.names[phrase] for phrase in phrases]

    def _best_named(self, chosen: int, alike: Indices) -> int:
        """Of the phrases that pick out the same images, the one on which those score highest."""
        phrases = np.concatenate([[chosen], alike[self.more_in_b[alike] == self.more_in_b[chosen]]])
        evidence = standardized(self.sightings.evidence[:, phrases])
        phrases = phrases[evidence[:, 0] @ evidence / len(evidence) > SAME_IMAGES]
        members = self.sightings.evidence[:, chosen] * (self.design.high == self.more_in_b[chosen])
        return int(phrases[(members @ self.sightings.scores[:, phrases]).argmax()])


def look_closer(
    search: Search, viewer: Viewer, only_asked: bool, level_share: float
) -> tuple[CloseSearch | None, tuple[str, ...]]:
    """The search, or a note on why it failed. Too few frames, or one recording's, could show nothing more."""
    if search.by_frame or (search.too_few and search.context.space.asked is None):
        return None, ()
    try:
        return _search(search.context, viewer, only_asked, level_share), ()
    except StyleDiffError as reason:
        return None, (f"Small things were not looked for. {reason}",)


def _search(context: Context, viewer: Viewer, only_asked: bool, level_share: float) -> CloseSearch:
    vocabulary, asked, whole = context.space.vocabulary, context.space.asked, context.design
    assert vocabulary is not None
    rows, records = viewer.examine(context.sample)
    groups = np.unique(whole.groups[rows], return_inverse=True)[1]
    design = Design(whole.target[rows], groups, None if whole.strata is None else whole.strata[rows])
    sightings = Sightings.of(records, vocabulary, asked)
    is_asked = np.arange(len(sightings.is_thing)) >= len(vocabulary.topics)
    searched = sightings.is_thing & sightings.is_among() & ~is_asked & (not only_asked)
    families = [(np.flatnonzero(mask), PRIORS[role]) for mask, role in ((searched, "phrase"), (is_asked, "asked"))]
    families = [(phrases, prior) for phrases, prior in families if len(phrases)]

    p_values = np.ones(len(is_asked), np.float32)
    columns = [Columns(sightings.evidence[:, own], prior, one_ended=True, may_be_rare=False) for own, prior in families]
    test = run_test(columns, design, level_share=level_share)
    for (phrases, _), patterns, own in zip(families, test.patterns, test.p_values, strict=True):
        p_values[phrases] = own[patterns["stratum"] == ALL_STRATA]
    more_in_b = Adjusted(design.held(sightings.evidence), design.contrast).gaps > 0
    search = CloseSearch(context, rows, design, sightings, np.flatnonzero(is_asked), p_values, more_in_b)
    return replace(search, p_values=np.where((p_values > LEVEL) | _credible(search), p_values, 1))


def _is_counted(signal: Signal) -> bool:
    presence = signal.family.presence
    return signal.role != "unnamed" and (presence is None or bool(presence.countable[signal.column]))


def _credible(search: CloseSearch) -> Mask:
    """A phrase must be clearly seen on its side, and more often than a clearer camera would make every phrase."""
    sightings, design, in_b = search.sightings, search.design, search.design.high
    seen = np.where(search.more_in_b, sightings.is_among(in_b), sightings.is_among(~in_b))
    totals = np.array([sightings.evidence[side][:, sightings.is_thing].mean() + 1e-9 for side in (~in_b, in_b)])
    gains = np.maximum(totals[::-1] / totals, 2 if search.context.look else 1).astype(np.float32)
    on_other_side = in_b[:, None] != search.more_in_b
    doubted = np.where(on_other_side, sightings.evidence * gains[in_b.astype(np.intp), None], sightings.evidence)
    z_scores = Adjusted(design.held(doubted), design.contrast).z_scores() * np.where(search.more_in_b, 1, -1)
    return np.asarray(seen & (z_scores > LEAST_Z[search.context.look]))
