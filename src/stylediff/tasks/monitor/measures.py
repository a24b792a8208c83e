"""What is measured on each image: by the detector, and for one finding."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.data.properties import is_blank
from stylediff.embedding.embedded import Embedding
from stylediff.features.file_properties import ENCODING_PROPERTIES, PIXEL_PROPERTIES
from stylediff.features.health import is_repeat
from stylediff.stats.duplicates import row_keys

if TYPE_CHECKING:
    from stylediff.tasks.monitor.baseline import Baseline

PROPERTIES = PIXEL_PROPERTIES | ENCODING_PROPERTIES
DIRECTION, NOVELTY = "direction", "novelty"


@dataclass(frozen=True)
class Measure:
    """Counts the images whose value times `sign` is past `above` or `below`.

    `of` is DIRECTION, NOVELTY, a file property or a health fault.
    """

    of: str
    above: float = 0.0
    below: float | None = None
    sign: float = 1.0
    direction: list[float] | None = None

    def excess(self, images: Embedding, baseline: "Baseline") -> Floats:
        """How far past its cut each image is. NaN where it is not known."""
        if self.of == DIRECTION:
            values = images.vectors @ np.array(self.direction, np.float32)
        else:
            values = baseline.novelty(images) if self.of == NOVELTY else property_scores(images, self.of)
        values = self.sign * values
        return np.asarray(np.maximum(values - self.above, -np.inf if self.below is None else self.below - values))

    def count(self, images: Embedding, baseline: "Baseline") -> tuple[int, int]:
        return count_of(self.excess(images, baseline)) if len(images) else (0, 0)


def count_of(excess: Floats) -> tuple[int, int]:
    return int((excess > 0).sum()), int((~np.isnan(excess)).sum())


def property_scores(images: Embedding, name: str) -> Floats:
    if images.properties is None:
        return np.full(len(images), np.nan, np.float32)
    return np.asarray(PROPERTIES[name].score(images.properties), np.float32)


def blank_and_repeated(images: Embedding) -> tuple[Mask, Mask]:
    """A repeat is identical to an earlier image of its batch: a quiet scene is not a frozen one."""
    blank = np.zeros(len(images), bool) if images.properties is None else is_blank(images.properties)
    keys: Indices = row_keys(images.vectors)
    return blank, is_repeat(keys) & ~blank
