"""Sets the named findings beside the scores, each with its part of the distance."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.options import option
from stylediff.data.items import Table
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.probe import require_agreeing_probes
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import EncoderSpec
from stylediff.features.space import Space
from stylediff.features.words import Words, available_words
from stylediff.stats.frechet_noise import noise_floor
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.score.cautions import about_files
from stylediff.tasks.score.edits import Edit
from stylediff.tasks.score.features import feature_encoder
from stylediff.tasks.score.inputs import ScoredSet, ScoreInputs
from stylediff.tasks.score.removal import Removal, by_editing, by_thinning, edit_for
from stylediff.tasks.score.results import Cause, Scores

# Enough to name a mode in about 1% of a set, in two minutes.
_IMAGES_READ = 4_000
_NEARLY_ALL = 0.75
_UNNAMED = "The difference is not named."


@dataclass(frozen=True, eq=False)
class Explainer:
    """For any generated sets against the first of the `inputs`. `model` holds the words space's weights."""

    inputs: ScoreInputs
    request: EncoderSpec
    model: PathLike | None
    options: EmbedOptions
    enabled: bool

    def explain(self, scores: Scores, generated: ScoredSet) -> Scores:
        sides = [side for side in (self.inputs.sets[0], generated) if isinstance(side, Embedding) and side.table.items]
        if len(sides) < 2:
            return scores
        if not self.enabled or not (words := self._words):
            advice = "" if self.enabled else f"The {option('explain')} option measures how much."
            return replace(scores, notes=(*scores.notes, *about_files(sides[0], sides[1], advice)))
        try:
            samples, read = self._read(sides, words.encoder)
        except StyleDiffError as error:
            return replace(scores, notes=(*scores.notes, f"{_UNNAMED} {error}"))
        diff = compare_sets(read[0], read[1], Space(words.vocabulary.axes, words.vocabulary), CompareOptions())
        if scores.copies and scores.copies.significant:
            diff = replace(diff, in_both=())
        if not diff.findings or not (distance := scores.frechet_distance):
            return replace(scores, causes=tuple(map(Cause, diff.findings)), diff=diff)

        floor = scores.noise.floor if scores.noise else noise_floor(sides[0].vectors, sides[1].vectors)
        told = {finding.name.removeprefix("low ") for finding in diff.findings}
        causes = (
            Cause(finding, removal.share * max(0.0, 1 - floor / distance), removal.words)
            if (removal := self._removal(finding, told, sides, samples))
            else Cause(finding)
            for finding in diff.findings
        )
        return replace(scores, causes=tuple(causes), diff=diff)

    @cached_property
    def _words(self) -> Words | None:
        return available_words(self.model, _UNNAMED)

    @cached_property
    def _encoder(self) -> Encoder:
        """Stored features need theirs only to embed edited images."""
        return self.inputs.encoder or feature_encoder(self.request, self.inputs.sets[0].encoder)

    def _read(self, sides: Sequence[Embedding], encoder: Encoder) -> tuple[list[Embedding], list[Embedding]]:
        """Samples of the sets with their features, and the same images in the words space."""
        read = samples = [side.sampled(_IMAGES_READ) for side in sides]
        if sides[0].encoder != encoder.spec:
            tables = [side.table.renumbered() for side in samples]
            read = embed_tables(tables, encoder, replace(self.options, sample=None))
            samples = [sample.take(side.indices) for side, sample in zip(read, samples, strict=True)]
        # Files that cannot be read have no part in the distance.
        return samples, [
            replace(side, table=sample.table, sampled_from=sample.sampled_from, skipped=())
            for side, sample in zip(read, samples, strict=True)
        ]

    def _removal(
        self, finding: Finding, told: Collection[str], sides: Sequence[Embedding], samples: Sequence[Embedding]
    ) -> Removal | None:
        # The set with more grey images can be the more colourful on the whole, and an edit would fade that one.
        if finding.name == "greyscale" and (removal := by_thinning(finding, samples[0].vectors, samples[1].vectors)):
            return removal
        if edit := edit_for(finding.name, *sides):
            return self._by_editing(edit, finding, sides)
        # A hue is a matter of what the pictures show.
        if finding.kind == "file" and not finding.name.endswith(" hue"):
            return None
        if (removal := by_thinning(finding, samples[0].vectors, samples[1].vectors)) or not finding.look:
            return removal
        # A look such as "darkness" is no more than a measurement, if matching that removes nearly all the difference.
        edits = (edit_for(each.name, *sides) for each in finding.measured if each.name not in told)
        removal = self._by_editing(edit, finding, sides) if (edit := next(filter(None, edits), None)) else None
        return removal if removal and removal.share > _NEARLY_ALL else None

    def _by_editing(self, edit: Edit, finding: Finding, sides: Sequence[Embedding]) -> Removal | None:
        try:
            return by_editing(edit, sides[0], sides[1], self._embed)
        except StyleDiffError as error:
            warnings.warn(f"The part of “{finding.name}” is not measured. {error}", stacklevel=1)
            return None

    def _embed(self, table: Table) -> Embedding:
        """With no time limit, since half a sample would give half the part."""
        [made] = embed_tables([table], self._encoder, replace(self.options, sample=None, time_limit=None))
        require_agreeing_probes(*((side.name, side.probe) for side in (self.inputs.sets[0], made)))
        return made
