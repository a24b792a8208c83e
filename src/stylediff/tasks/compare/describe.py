"""Turns a chosen pattern into a finding: its name, size and examples."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.embedding.embedded import Embedding
from stylediff.features.file_properties import property_scores, typical_value
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.candidates import FAIR_MATCH, Candidates, trust_in_match
from stylediff.tasks.compare.choice import Choice
from stylediff.tasks.compare.examples import pick_examples
from stylediff.tasks.compare.results import Example, Finding, Profile, Shape
from stylediff.tasks.compare.sample import Sample
from stylediff.tasks.compare.shares import count_matches, count_shares


@dataclass(frozen=True, eq=False)
class Describer:
    """`words`, if there are any, suggest phrases for axes that are not phrases themselves."""

    a: Embedding
    b: Embedding
    sample: Sample
    words: Candidates | None
    normalize: bool

    def __call__(self, choice: Choice) -> Finding:
        sample, candidates = self.sample, choice.candidates
        end, shape = float(choice.pattern["end"]), choice.pattern["shape"].item()
        feature = choice.feature(sample)
        more_in_b = bool(feature[sample.unit_in_b].mean() > feature[~sample.unit_in_b].mean())
        more = sample.in_b == more_in_b
        values = end * candidates.scores[:, choice.axis]
        middle = float(np.median(values)) if shape == "spread" else 0
        if candidates.vocabulary and not choice.significant:
            matches = sample.vectors @ candidates.vocabulary.meanings[choice.axis] > FAIR_MATCH
            threshold, share_a, share_b = count_matches(values, matches, sample)
        else:
            counted = np.abs(values - middle) if shape == "spread" else values
            threshold, share_a, share_b = count_shares(counted, sample, more_in_b)
        all_a, all_b = end * self._all_values(choice, False), end * self._all_values(choice, True)
        is_file, is_phrase = candidates.role == "file", candidates.vocabulary is not None
        below = middle - threshold if shape == "spread" else None
        direction = None if is_file else end * candidates.axes.directions_of(np.array([choice.axis]))[0]
        typical = None
        if is_file and sample.properties is not None:
            typical_a, typical_b = (sample.properties[side] for side in (~sample.in_b, sample.in_b))
            typical = typical_value(choice.name, typical_a), typical_value(choice.name, typical_b)
        return Finding(
            name=choice.name if end > 0 else f"low {choice.name}",
            kind="file" if is_file else "content",
            more_in="b" if more_in_b else "a",
            distance=float(wasserstein(all_a[:, None], all_b[:, None], self.normalize)[0]),
            p_value=choice.p_value,
            shape=_shape_to_report(shape, share_a.value, share_b.value),
            share_a=share_a,
            share_b=share_b,
            examples=pick_examples(
                values, middle + threshold, more, more if shape == "spread" else ~more, sample, self._example
            ),
            profile=Profile(all_a, all_b, middle + threshold, below, direction),
            significant=choice.significant,
            named=candidates.role != "unnamed",
            asked=candidates.role == "asked",
            poor_match=choice.match < FAIR_MATCH,
            related=choice.alike if is_file or is_phrase else self._nearest_phrases(end, choice),
            opposite=choice.opposite,
            typical=None if shape == "rare" or (typical and typical[0] == typical[1]) else typical,
            goes_with=choice.goes_with,
        )

    def _all_values(self, choice: Choice, of_b: bool) -> Floats:
        """For every image of one side, searched or not."""
        side, searched = (self.b if of_b else self.a), self.sample.in_b == of_b
        if choice.candidates.role == "file" and side.properties is not None:
            return property_scores(side.properties)[choice.name]
        values = np.empty(len(side))
        if len(side) > searched.sum():
            values[:] = choice.candidates.axes.scores(side.vectors, np.array([choice.axis]))[:, 0]
        values[self.sample.rows[searched]] = choice.candidates.scores[searched, choice.axis]
        return values

    def _example(self, pooled_row: int) -> Example:
        row = int(self.sample.rows[pooled_row])
        return (
            Example("b", row, self.b.path(row)) if self.sample.in_b[pooled_row] else Example("a", row, self.a.path(row))
        )

    def _nearest_phrases(self, end: float, choice: Choice) -> tuple[str, ...]:
        if self.words is None:
            return ()
        axes = np.arange(len(self.words.axes))
        agreement = end * choice.candidates.standard[:, choice.axis] @ self.words.standard
        merit = agreement * trust_in_match(self.words.match(axes, choice.pattern["size"]))
        return tuple(self.words.axes.names[axis] for axis in np.argsort(-merit)[:3] if merit[axis] > 0)


def _shape_to_report(shape: Shape, share_a: float, share_b: float) -> Shape:
    """Rare or broad is a matter of how many images there are, whichever test was the first to see them."""
    if shape == "spread":
        return shape
    return "rare" if max(share_a, share_b) < 0.1 else "shift"
