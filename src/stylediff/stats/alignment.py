"""Image registration on tiny grey pictures: is one a turned, mirrored, cropped or re-lit copy of another?"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, blocks, unit_rows
from stylediff.base.blas import array_map

_RINGS, _ANGLES, _HARMONICS = 6, 48, 10
_PAIRS_PER_BLOCK = 96
# Passes of blur before each Gauss-Newton step. Blurred pictures pull in from further away.
_BLUR_SCHEDULE = 4, 4, 4, 1, 1
# Less of the disc than this can agree by chance.
_LEAST_OVERLAP = 0.25


@dataclass(frozen=True, eq=False)
class Sketches:
    """`pixels` are [images, side, side], squeezed from pictures of these `aspects`: width over height."""

    pixels: NDArray[np.uint8]
    aspects: Floats

    def take(self, rows: Indices) -> "Sketches":
        return Sketches(self.pixels[rows], self.aspects[rows])

    def ring_spectra(self, rows: Indices | slice = slice(None)) -> NDArray[np.complex64]:
        """[images, rings, harmonics], of unit length: the Fourier series of circles around each picture's centre.

        A turn changes only the phases, and a mirror only their signs.
        """
        pixels, side = self.pixels[rows], self.pixels.shape[1]
        steps = np.rint(8 * np.log2(self.aspects[rows])).astype(np.intp)
        spectra = np.empty((len(pixels), 2 * _RINGS * _HARMONICS), np.float32)
        for step in set(steps.tolist()):
            alike = np.flatnonzero(steps == step)
            for part in blocks(len(alike), 4096):
                flat = pixels[alike[part]].reshape(-1, side * side).astype(np.float32)
                flat -= flat[:, :1].copy()
                spectra[alike[part]] = flat @ _ring_transform(side, 2 ** (step / 8))
        return unit_rows(spectra).view(np.complex64).reshape(-1, _RINGS, _HARMONICS)

    def ring_magnitudes(self) -> Floats:
        """A descriptor that no turn or mirror changes."""
        return np.abs(self.ring_spectra()).reshape(-1, _RINGS * _HARMONICS)

    def align(self, pairs: Indices) -> tuple[Floats, Floats]:
        """For [2, pairs]: the mismatch after the best affine warp, and how far that warp moves a typical pixel.

        The mismatch is 1 less the correlation of the two pictures' edges. Mirrors and quarter turns count as no move.
        """
        parts = array_map(self._align, [pairs[:, part] for part in blocks(pairs.shape[1], _PAIRS_PER_BLOCK)])
        mismatch, move = np.hstack([np.empty((2, 0), np.float32), *parts])
        return mismatch, move

    def _align(self, pairs: Indices) -> Floats:
        """By the inverse compositional method of Lucas and Kanade (Baker and Matthews, 2004)."""
        # Turning pads a picture with black. The one with more of it is the template, and its black is left out.
        black = (self.pixels[pairs] <= 1).sum(axis=(2, 3))
        first, second = np.where(black[0] < black[1], pairs[::-1], pairs)
        side = self.pixels.shape[1]
        shown = _at_disc(_blurred(self.pixels[first] <= 1, 3).reshape(len(first), -1)) < 0.01
        shown[shown.mean(axis=1) < 1.5 * _LEAST_OVERLAP] = True
        levels = {blur: _Level(self.pixels[first], self.pixels[second], blur, shown) for blur in {*_BLUR_SCHEDULE}}

        warps = self._turns(first, second)
        # A copy that was only stretched to another shape needs no warp.
        unwarped = np.broadcast_to(np.eye(3, dtype=np.float32), warps.shape)
        plain, turned = map(levels[_BLUR_SCHEDULE[0]].edge_mismatch, (unwarped, warps))
        warps[plain < turned] = np.eye(3)
        for blur in _BLUR_SCHEDULE:
            warps = warps @ np.linalg.inv(levels[blur].step(warps))
        # Turns and crops move pixels in every direction. Two shots of one object differ by a shift, or by a stretch
        # along their stripes, which the alignment cannot pin down.
        move = np.linalg.norm(warps[:, :2, :2] - np.rint(warps[:, :2, :2]), ord=-2, axis=(1, 2)) * side / 3
        return np.stack([levels[_BLUR_SCHEDULE[-1]].edge_mismatch(warps), move])

    def _turns(self, first: Indices, second: Indices) -> Floats:
        """[pairs, 3, 3]: the turn or mirror about the centre that best maps the first's places to the second's."""
        _, angles, mirrored = best_turns(self.ring_spectra(first), self.ring_spectra(second))
        cos, sin, flip = np.cos(angles), np.sin(angles), np.where(mirrored, -1, 1)
        turns = np.stack([[cos, sin * flip], [-sin, cos * flip]]).transpose(2, 0, 1)
        warps = np.tile(np.eye(3, dtype=np.float32), (len(first), 1, 1))
        warps[:, :2, :2] = turns * _extents(self.aspects[first])[:, None] / _extents(self.aspects[second])[:, :, None]
        return warps


def best_turns(first: NDArray[np.complex64], second: NDArray[np.complex64]) -> tuple[Floats, Floats, Mask]:
    """For pairs of ring spectra: the highest correlation under any turn or mirror, its angle, and whether mirrored."""
    products = np.stack([np.einsum("prh,prh->ph", each, second.conj()) for each in (first, first.conj())], axis=1)
    angles = np.linspace(0, 2 * np.pi, 2 * _ANGLES, endpoint=False)
    phases = np.exp(-1j * np.outer(np.arange(_HARMONICS), angles)).astype(np.complex64)
    waves = np.stack([phases.real, phases.imag], axis=1).reshape(-1, len(angles))
    correlations = (products.view(np.float32).reshape(-1, len(waves)) @ waves).reshape(len(first), -1)
    mirrored, best = np.divmod(correlations.argmax(axis=1), len(angles))
    return correlations.max(axis=1), angles[best], mirrored > 0


def _extents(aspects: Floats) -> Floats:
    """Half of the width and of the height, where half of the shorter is 1."""
    return np.stack([np.maximum(aspects, 1), np.maximum(1 / aspects, 1)], axis=-1)


@lru_cache(maxsize=64)
def _ring_transform(side: int, aspect: float) -> Floats:
    """[pixels, real and imaginary parts of the spectra]: sampling and the Fourier series are one linear map."""
    radii, angles = (np.arange(_RINGS) + 1) / (_RINGS + 1.3), np.linspace(0, 2 * np.pi, _ANGLES, endpoint=False)
    centres = (2 * np.arange(side) + 1) / side - 1
    along_x, along_y = (
        np.exp(-np.square((centres * extent - np.outer(radii, wave(angles))[..., None]) / 0.11))
        for wave, extent in zip((np.cos, np.sin), _extents(np.array(aspect)).clip(max=4), strict=True)
    )
    weights = np.einsum("ray,rax->yxra", along_y, along_x).reshape(side * side, _RINGS, _ANGLES)
    weights /= weights.sum(axis=0)
    weights -= weights.mean(axis=(1, 2), keepdims=True)
    # Pictures are strongest in the low harmonics, which are also the least telling.
    spectra = np.fft.rfft(weights)[..., :_HARMONICS] * np.sqrt(np.arange(_HARMONICS) + 0.5)
    return np.ascontiguousarray(spectra.reshape(side * side, -1), np.complex64).view(np.float32)


def _blurred(pixels: NDArray[Any], passes: int) -> Floats:
    side = pixels.shape[1]
    once = np.eye(side, k=-1) + 2 * np.eye(side) + np.eye(side, k=1)
    blur = np.linalg.matrix_power(once / once.sum(axis=1, keepdims=True), passes).astype(np.float32)
    blurred: Floats = blur @ pixels.astype(np.float32) @ blur.T
    return blurred


@lru_cache(maxsize=2)
def _places(side: int) -> Floats:
    """Each pixel's place as [x, y, 1], from -1 to 1."""
    y, x = (2 * np.indices((side, side), np.float32).reshape(2, -1) + 1) / side - 1
    return np.stack([x, y, np.ones_like(x)])


@lru_cache(maxsize=2)
def _disc(side: int) -> Indices:
    """The pixels that are compared: those that stay in the frame under any turn."""
    return np.flatnonzero(np.hypot(*_places(side)[:2]) < 1 - 3 / side)


def _warped(pixels: Floats, warps: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Bilinear samples at the warped places, and 1 for those that fall within the picture."""
    side = pixels.shape[1]
    x, y = np.moveaxis((warps[:, :2] @ places + 1) * np.float32(side / 2) - np.float32(0.5), 1, 0)
    within = (np.minimum(x, y) > 1) & (np.maximum(x, y) < side - 2)
    x, y = x.clip(0, side - 1.001), y.clip(0, side - 1.001)
    left, top = np.floor(x), np.floor(y)
    corner = (top * side + left).astype(np.intp)
    corner += side * side * np.arange(len(pixels))[:, None]
    a, b, c, d = (pixels.ravel()[offset:].take(corner, mode="clip") for offset in (0, 1, side, side + 1))
    x -= left
    upper, lower = a + (b - a) * x, c + (d - c) * x
    return upper + (lower - upper) * (y - top), within.astype(np.float32)


def _standard(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Rows with mean 0 and length 1 under these weights, which undoes exposure; and their former lengths."""
    centred = (
        values - (values * weights).sum(axis=1, keepdims=True) / (weights.sum(axis=1, keepdims=True) + 1e-6)
    ) * weights
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None] + 1e-3
    return centred / lengths, lengths


class _Level:
    """Both pictures of each pair at one blur. What is known of the template, on the disc, is worked out once."""

    def __init__(self, template: NDArray[np.uint8], image: NDArray[np.uint8], blur: int, shown: Mask) -> None:
        self._image, self._shown, self._side = _blurred(image, blur), shown, template.shape[1]
        flat = _blurred(template, blur).reshape(len(template), -1)
        self._values, ahead, behind = _at_disc(flat), _beside_disc(flat, 1), _beside_disc(flat, -1)
        self._slopes, self._edges = ahead - behind, ahead - self._values[:, None]

    def step(self, warps: Floats) -> Floats:
        places = _at_disc(_places(self._side))
        moved, within = _warped(self._image, warps, places)
        within *= self._shown
        wanted, length = _standard(self._values, within)
        slopes = self._slopes * (within * (self._side / 4) / length)[:, None]
        # The Jacobian is slopes times places, so its products come from two matrix products over the pixels.
        count = places.shape[1]
        squares = (places[:, None] * places).reshape(9, count)
        moments = (slopes[:, :, None] * slopes[:, None]).reshape(-1, count) @ squares.T
        normal = moments.reshape(-1, 2, 2, 3, 3).transpose(0, 1, 3, 2, 4).reshape(-1, 6, 6) + 0.01 * np.eye(6)
        pull = (slopes * (_standard(moved, within)[0] - wanted)[:, None]).reshape(-1, count) @ places.T
        change = np.linalg.solve(normal, pull.reshape(-1, 6, 1))
        step = np.tile(np.eye(3, dtype=np.float32), (len(warps), 1, 1))
        step[:, :2] += change.reshape(-1, 2, 3).clip(-0.2, 0.2)
        return step

    def edge_mismatch(self, warps: Floats) -> Floats:
        moved, within = _warped(self._image, warps, _places(self._side))
        weights = _at_disc(within) * self._shown
        first, second = (
            unit_rows((edges * weights[:, None]).reshape(len(warps), -1))
            for edges in (self._edges, _beside_disc(moved, 1) - _at_disc(moved)[:, None])
        )
        mismatch: Floats = 1 - np.einsum("ij,ij->i", first, second) * (weights.mean(axis=1) > _LEAST_OVERLAP)
        return mismatch


def _at_disc(flat: Floats) -> Floats:
    return flat.take(_disc(math.isqrt(flat.shape[1])), axis=1, mode="clip")


def _beside_disc(flat: Floats, sign: int) -> Floats:
    """[pictures, 2, disc]: each pixel's neighbours along x and along y."""
    side = math.isqrt(flat.shape[1])
    return np.asarray(flat.take(_disc(side) + sign * np.array([[1], [side]]), axis=1, mode="clip"))
