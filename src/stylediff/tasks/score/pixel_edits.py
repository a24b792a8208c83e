"""Edits of the pixels, such as a blur, at the strength that makes one set measure like the other."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.base.threads import threaded_map
from stylediff.data.decode import Decoded, decode, decode_item
from stylediff.data.media import UnreadableImage
from stylediff.data.properties import measure
from stylediff.embedding.embedded import Embedding
from stylediff.features.file_properties import PIXEL_PROPERTIES
from stylediff.tasks.score.edits import Apply, Edit, then_saved

Measure = Callable[[Image.Image], Floats]

_IMAGES_MEASURED, _IMAGES_TRIED = 250, 24
_SHARES = 1, 0.75, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05
# Strengths are tried this many times as finely as they are measured.
_STEPS = 8
_QUANTILES = np.linspace(0.02, 0.98, 49)
_LARGEST_SIDE, _OCTAVES = 256, 3


@dataclass(frozen=True)
class PixelEdit:
    """With a `sign`, it moves the measure one way, and goes to the side that needs that. Without, to the real one."""

    verb: str
    apply: Apply
    strengths: Sequence[float]
    sign: int = 0


def _blurred(image: Image.Image, radius: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(radius * max(1, min(image.size) / _LARGEST_SIDE)))


def _noisy(image: Image.Image, deviation: float) -> Image.Image:
    pixels = np.asarray(image)
    noise = np.random.default_rng(pixels.sum(dtype=np.uint64)).standard_normal(pixels.shape, np.float32)
    return _picture(pixels + deviation * noise)


def _warmed(image: Image.Image, warmth: float) -> Image.Image:
    return _picture(np.asarray(image) * np.array([1 + warmth, 1, 1 - warmth], np.float32))


def _picture(values: Floats) -> Image.Image:
    return Image.fromarray(np.rint(values).clip(0, 255).astype(np.uint8))


_FACTORS = 0.1, 0.3, 0.6, 1, 1.5, 2.2, 3.5
_FINE_DETAIL = (
    PixelEdit("blurring", _blurred, (0, 0.3, 0.6, 1, 1.5, 2.2, 3.3, 5, 8), -1),
    PixelEdit("adding noise to", _noisy, (0, 4, 8, 15, 25, 40, 70), 1),
)
_FADING = PixelEdit("desaturating", lambda image, by: ImageEnhance.Color(image).enhance(1 - by), (0, 0.3, 0.6, 1), -1)
_TONES = {
    "brightness": PixelEdit("re-exposing", lambda image, by: ImageEnhance.Brightness(image).enhance(by), _FACTORS),
    "contrast": PixelEdit(
        "changing the contrast of", lambda image, by: ImageEnhance.Contrast(image).enhance(by), _FACTORS
    ),
    "colour cast": PixelEdit("tinting", _warmed, (-0.5, -0.2, 0, 0.2, 0.5)),
    "saturation": _FADING,
}
TONES = frozenset(_TONES)


def detail_edit(real: Embedding, generated: Embedding) -> Edit | None:
    """A blur of one set or noise in the other, whichever matches better."""
    sides = [side.properties for side in (real, generated) if side.properties is not None]
    side = int(min(_LARGEST_SIDE, *(np.median(each[length]) for each in sides for length in ("width", "height"))))
    return _fitted(_FINE_DETAIL, partial(_detail, side=max(side, 2 ** (_OCTAVES + 1))), real, generated)


def tone_edit(name: str, real: Embedding, generated: Embedding) -> Edit | None:
    def tone(image: Image.Image) -> Floats:
        return np.array([PIXEL_PROPERTIES[name].score(measure(Decoded.of(image)))], np.float64)

    return _fitted([_TONES[name]], tone, real, generated)


def _detail(image: Image.Image, side: int) -> Floats:
    """The log of the gradients' energy in each octave, finest first, over that of a coarser one. Then that of noise."""
    grey = image.convert("F").resize((side, side), Image.Resampling.BICUBIC)
    levels = (np.asarray(grey.reduce(2**octave)) for octave in range(_OCTAVES + 1))
    energies = np.log([sum(np.mean(np.diff(level, axis=axis) ** 2) for axis in (0, 1)) + 0.1 for level in levels])
    noise = np.median(np.abs(np.diff(np.diff(np.asarray(grey), 2, axis=0), 2))) / 6
    return np.append(energies[:-1] - energies[-1], np.log1p(noise))


def _fitted(edits: Sequence[PixelEdit], measured: Measure, *sides: Embedding) -> Edit | None:
    """The edit, strength and share of images that bring the measure's quantiles closest. None without the files."""
    rows, values = zip(*(_measure_some(side, measured) for side in sides), strict=True)
    if not all(map(len, rows)):
        return None

    def fit(edit: PixelEdit) -> tuple[float, Edit]:
        side = int(edit.sign * (values[0][:, 0].mean() - values[1][:, 0].mean()) > 0)
        images, own, other = sides[side], values[side], values[1 - side]
        stored = then_saved(edit.apply, *(each.properties for each in sides if each.properties is not None))

        def at_each_strength(row: int) -> list[Floats]:
            image = decode_item(images.table.item(row)).pixels
            return [measured(decode(stored(image, strength)).pixels) for strength in edit.strengths]

        # Evenly spread over the measure, and moved to the mean of all, so that a few stand for the set.
        tried = own[:, 0].argsort()[(2 * np.arange(_IMAGES_TRIED) + 1) * len(own) // (2 * _IMAGES_TRIED)]
        edited = np.array(list(threaded_map(at_each_strength, rows[side][tried].tolist())))
        mismatch, strength, share = _best_mixture(own, edited + own.mean(0) - own[tried].mean(0), edit.strengths, other)
        strengths = np.where(np.random.default_rng(0).random(len(images)) < share, strength, np.nan)
        return mismatch, Edit(
            side, strengths, stored, f"{edit.verb} {'' if share == 1 else 'some of '}{{}} images to match"
        )

    return min(map(fit, edits), key=itemgetter(0))[1]


def _measure_some(side: Embedding, measured: Measure) -> tuple[Indices, Floats]:
    """The rows that could be read, and their measures."""

    def of_row(row: int) -> Floats | None:
        with suppress(UnreadableImage):
            return measured(decode_item(side.table.item(row)).pixels)
        return None

    rows = random_rows(len(side), _IMAGES_MEASURED).tolist()
    read = {row: values for row, values in zip(rows, threaded_map(of_row, rows), strict=True) if values is not None}
    return np.array(list(read)), np.array(list(read.values()))


def _best_mixture(own: Floats, edited: Floats, strengths: Sequence[float], other: Floats) -> tuple[float, float, float]:
    """The least Wasserstein distance to `other`, with its strength and share. `edited` is [images, strengths, d]."""
    target, fits = np.quantile(other, _QUANTILES, axis=0), []
    for place in np.arange((len(strengths) - 1) * _STEPS + 1) / _STEPS:
        below = min(int(place), len(strengths) - 2)
        values = np.vstack([own, edited[:, below] + (place - below) * (edited[:, below + 1] - edited[:, below])])
        for share in _SHARES:
            weights = np.repeat([(1 - share) / len(own), share / len(edited)], [len(own), len(edited)])
            mixed = np.quantile(values, _QUANTILES, axis=0, weights=weights, method="inverted_cdf")
            strength = float(np.interp(place, range(len(strengths)), strengths))
            fits.append((float(np.abs(mixed - target).mean()), strength, share))
    return min(fits)
