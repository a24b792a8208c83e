"""The part of the Fréchet distance that goes when one finding is removed.

A property of the files is removed by editing a sample and embedding it again, and content by thinning the sets until
they have as much of it. Either changes the sizes or the spread, and with them the floor. So each measures how much of
the distance above the floor is left, and no finding is given any of the floor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats, random_rows
from stylediff.data.decode import decode_item
from stylediff.data.items import Item, Table
from stylediff.data.media import DatasetItem
from stylediff.embedding.embedded import Embedding
from stylediff.features.file_properties import ENCODING_PROPERTIES, FINE_DETAIL
from stylediff.stats.balancing import overlap_weights, thinned
from stylediff.stats.frechet_noise import above_floor, draws_for
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.score.edits import Edit, aspect_edit, jpeg_edit, size_edit
from stylediff.tasks.score.pixel_edits import TONES, detail_edit, tone_edit

# A tenth of a large set is edited, so that a cause adds a twentieth to the time.
_LEAST_EDITED, _EDITED_SHARE = 500, 0.1
# With less in common, what is left is no longer the sets.
_LEAST_OVERLAP, _LEAST_KEPT = 0.15, 8

_STORAGE = {"JPEG compression": jpeg_edit, "frame size": size_edit, "aspect ratio": aspect_edit}
# Phrases for what an edit does.
_EDITED_AS = {
    **dict.fromkeys(["blurry image", "out of focus", "soft focus"], "sharpness"),
    **dict.fromkeys(["image noise", "colour noise", "speckle noise", "film grain"], "noise"),
    "greyscale": "saturation",
}
_KNOWN_QUALITY = frozenset({b"", b"JPEG", b"PNG", b"BMP", b"TIFF"})


@dataclass(frozen=True)
class Removal:
    """`share` is of the distance above the floor."""

    share: float
    words: str


def edit_for(name: str, real: Embedding, generated: Embedding) -> Edit | None:
    if real.properties is None or generated.properties is None:
        return None
    name = name.removeprefix("low ")
    name = _EDITED_AS.get(name, name)
    if name in ENCODING_PROPERTIES and name.endswith(" format"):
        formats = {*real.properties["format"].tolist(), *generated.properties["format"].tolist()}
        return jpeg_edit(real.properties, generated.properties) if formats <= _KNOWN_QUALITY else None
    if name in _STORAGE:
        return _STORAGE[name](real.properties, generated.properties)
    if name in FINE_DETAIL:
        return detail_edit(real, generated)
    return tone_edit(name, real, generated) if name in TONES else None


@dataclass(frozen=True, eq=False)
class _Edited:
    table: Table
    edit: Edit

    def __getitem__(self, row: int) -> Image.Image | bytes:
        return self.edit.stored(decode_item(self.table.item(row)).pixels, float(self.edit.strengths[row]))


def by_editing(edit: Edit, real: Embedding, generated: Embedding, embed: Callable[[Table], Embedding]) -> Removal:
    own, other = (generated, real) if edit.side else (real, generated)
    rows = random_rows(len(own), count := max(_LEAST_EDITED, round(_EDITED_SHARE * len(own))))
    before, fixed = own.vectors[rows], other.vectors[random_rows(len(other), 4 * count)]
    after, changed = before.copy(), np.flatnonzero(np.isfinite(edit.strengths[rows]))
    if len(changed):
        edited = _Edited(own.table, edit)
        made = embed(
            Table.of(f"{own.name}, edited", [Item(DatasetItem(edited, row)) for row in rows[changed].tolist()])
        )
        after[changed[made.indices]] = made.vectors
    whole, draws = (np.arange(len(rows)), np.arange(len(fixed))), range(draws_for(before, fixed))
    had, left = (sum(above_floor(each, fixed, whole, seed) for seed in draws) for each in (before, after))
    return Removal(_gone(had, left), edit.words.format("the generated" if edit.side else "the real"))


def by_thinning(finding: Finding, x: Floats, y: Floats) -> Removal | None:
    """x and y are the features of the images in the finding's profile."""
    values = [finding.profile.a, finding.profile.b]
    if finding.profile.below is not None:
        values = [np.abs(side - (finding.profile.above + finding.profile.below) / 2) for side in values]
    weights = overlap_weights(*values) if finding.more_in == "b" else overlap_weights(*values[::-1])[::-1]
    if any(side.mean() < _LEAST_OVERLAP or side.sum() < _LEAST_KEPT for side in weights):
        return None
    had, left, random = 0.0, 0.0, np.random.default_rng(0)
    for seed in range(draws_for(x, y)):
        kept = thinned(weights[0], random), thinned(weights[1], random)
        first, second = (random.permutation(len(side))[: len(rows)] for side, rows in zip((x, y), kept, strict=True))
        excess = partial(above_floor, x, y, seed=seed)
        had, left = had + excess((first, second)), left + excess(kept)
    return Removal(_gone(had, left), "leaving out images until both sets have as much of it")


def _gone(had: float, left: float) -> float:
    return float(np.clip(1 - left / had, 0, 1)) if had > 0 else 0.0
