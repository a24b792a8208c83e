"""Edits that give one set's files a property of the other's."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.data.decode import decode
from stylediff.data.properties import Properties

Apply = Callable[[Image.Image, float], Image.Image]


@dataclass(frozen=True, eq=False)
class Edit:
    """Gives each image of one `side`, 0 for real, its own strength. NaN leaves an image as it is.

    `words` has a place for the side's name.
    """

    side: int
    strengths: Floats
    stored: Callable[[Image.Image, float], Image.Image | bytes]
    words: str


def jpeg_edit(real: Properties, generated: Properties) -> Edit:
    side, qualities = _lowered(real["jpeg_quality"], generated["jpeg_quality"])
    return Edit(side, qualities, as_jpeg, "saving {} images at the other set's JPEG quality")


def size_edit(real: Properties, generated: Properties) -> Edit:
    side, areas = _lowered(*(each["width"].astype(float) * each["height"] for each in (real, generated)))

    def shrunk(image: Image.Image, area: float) -> Image.Image:
        scale = (area / (image.width * image.height)) ** 0.5
        width, height = (max(1, round(scale * length)) for length in image.size)
        return image.resize((width, height), Image.Resampling.BICUBIC)

    return Edit(side, areas, then_saved(shrunk, real, generated), "shrinking {} images to the other set's size")


def aspect_edit(real: Properties, generated: Properties) -> Edit:
    aspects = _at_same_rank(*(each["width"] / each["height"] for each in (real, generated)))

    def cropped(image: Image.Image, aspect: float) -> Image.Image:
        width = max(1, min(image.width, round(image.height * aspect)))
        height = max(1, min(image.height, round(image.width / aspect)))
        left, top = (image.width - width) // 2, (image.height - height) // 2
        return image.crop((left, top, left + width, top + height))

    return Edit(0, aspects, then_saved(cropped, real, generated), "cropping {} images to the other set's shape")


def then_saved(apply: Apply, *sides: Properties) -> Callable[[Image.Image, float], Image.Image | bytes]:
    """An edit wipes out compression's traces. This puts back as much of it as both sets have."""
    quality = max(float(np.median(side["jpeg_quality"])) for side in sides)
    return apply if quality == 100 else lambda image, strength: as_jpeg(apply(image, strength), quality)


def as_jpeg(image: Image.Image, quality: float) -> bytes:
    """At the setting that is read back as this quality. Low ones read high, since their tables are clipped."""
    return _encoded(image, 1 + int(np.abs(_qualities_read() - quality).argmin()))


def _encoded(image: Image.Image, setting: int) -> bytes:
    image.save(encoded := io.BytesIO(), "JPEG", quality=setting)
    return encoded.getvalue()


@cache
def _qualities_read() -> Floats:
    return np.array([decode(_encoded(Image.new("L", (1, 1)), setting)).jpeg_quality for setting in range(1, 101)])


def _lowered(real: Floats, generated: Floats) -> tuple[int, Floats]:
    """What is lost cannot be put back. So: the side with more, and the values to bring its images down to."""
    side = int(generated.mean() > real.mean())
    own, other = (generated, real) if side else (real, generated)
    targets = _at_same_rank(own, other)
    return side, np.where(targets < own, targets, np.nan)


def _at_same_rank(own: Floats, other: Floats) -> Floats:
    ranks = np.lexsort([np.random.default_rng(0).random(len(own)), own]).argsort()
    return np.asarray(np.sort(other)[(2 * ranks + 1) * len(other) // (2 * len(own))], np.float64)
