"""What an axis does to the pixels of real images, and a photo moved along it without a generator."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, stats

from stylediff.base.arrays import Floats, Indices, blocks

# A slope within this many standard errors of zero is left out, and a larger one is shrunk (the non-negative garrote).
_NOISE = 2.5
_FALSE_ALARMS = 0.01
# In pixels: the neighbourhood of a slope's test, and the size of what counts as detail.
_NEARBY, _DETAIL = 1.5, 4.0
# Of the images, the shares nearest on the axis that starts and donors come from. Then the donors of one frame.
_CENTRAL, _CLOSE, _DONORS = 0.25, 0.06, 6
_DETAIL_MEASURED, _IMAGES_AT_ONCE = 32, 64


@dataclass(frozen=True, eq=False)
class PixelTrend:
    """The regression of each pixel on an axis. `pixels` are [images, height, width, 3], and `values` are [images]."""

    pixels: NDArray[np.uint8]
    values: Floats

    @property
    def is_clear(self) -> bool:
        """Whether any place changes by more than chance would make one of so many."""
        freedom = len(self.values) - 2
        return freedom > 0 and bool(stats.f.sf(self._evidence.max(), 1, freedom) < _FALSE_ALARMS / self._evidence.size)

    def starts(self, count: int) -> Indices:
        """Images from the middle of the axis that are most like the mean where detail changes, so that it fits them."""
        central = self._nearest(float(np.median(self.values)), _CENTRAL, count)
        return central[np.argsort(self._distances(self.pixels[central] - self._mean))[:count]]

    def moved(self, index: int, photo: Image.Image, target: float) -> Image.Image:
        """The image of this index, which `photo` is at a better size, at another place on the axis.

        Adding the trend can neither close a mouth nor draw sharp teeth. So where the trend changes detail, the photo's
        own gives way to that of donors: the real images near the target that match it best there.
        """
        step = target - self.values[index]
        frame = self.pixels[index] + step * self._change
        close = self.pixels[self._nearest(target, _CLOSE, _DONORS)] - frame
        tints = np.einsum("nhwc,hw->nc", close, self._focus)[:, None, None]
        toward_donors = close[np.argsort(self._distances(close - tints))[:_DONORS]].mean(axis=0)
        # All of it, once the change in detail is half of what the images differ by anyway.
        given_way = np.minimum(1, 2 * abs(step) * self._detail_changed)[:, :, None]
        frame += given_way * _detail(toward_donors)
        finer = np.asarray(photo) - _resized(self.pixels[index], photo.size)
        frame = _resized(frame, photo.size) + (1 - _resized(given_way, photo.size)) * finer
        return Image.fromarray(frame.round().clip(0, 255).astype(np.uint8))

    def _nearest(self, value: float, share: float, at_least: int) -> Indices:
        return np.argsort(np.abs(self.values - value))[: max(at_least, round(share * len(self.values)))]

    def _distances(self, differences: Floats) -> Floats:
        return np.asarray(np.einsum("nhwc,nhwc,hw->n", differences, differences, self._focus))

    @cached_property
    def _centred(self) -> Floats:
        return np.asarray(self.values - self.values.mean(), np.float32)

    @cached_property
    def _mean(self) -> Floats:
        return np.asarray(self.pixels.mean(axis=0), np.float32)

    @cached_property
    def _slopes(self) -> Floats:
        weights = self._centred / (self._centred @ self._centred + 1e-30)
        return np.asarray(np.einsum("n,nhwc->hwc", weights, self.pixels))

    @cached_property
    def _evidence(self) -> Floats:
        """[height, width]: the slopes' F statistic, over the colours and a few pixels around."""
        count = len(self.values)
        total = sum(((self.pixels[part] - self._mean) ** 2).sum(axis=0) for part in blocks(count, _IMAGES_AT_ONCE))
        explained = (self._slopes**2).sum(axis=2) * (self._centred @ self._centred)
        # No pixel is known to better than a level.
        unexplained = np.maximum(1, (np.sum(total, axis=2) - explained) / (count - 2))
        return _blurred(explained / unexplained, _NEARBY)

    @cached_property
    def _change(self) -> Floats:
        return np.asarray(self._slopes * (1 - _NOISE**2 / np.maximum(self._evidence, _NOISE**2))[:, :, None])

    @cached_property
    def _detail_changed(self) -> Floats:
        """[height, width]: by a unit step, over how much the images' detail varies there."""
        varying = np.mean([_detail(image - self._mean) ** 2 for image in self.pixels[:_DETAIL_MEASURED]], axis=(0, 3))
        changing = (_detail(self._change) ** 2).mean(axis=2)
        return np.sqrt(_blurred(changing, _DETAIL) / (_blurred(varying, _DETAIL) + 1))

    @cached_property
    def _focus(self) -> Floats:
        """[height, width]: weights that single out where detail changes most."""
        weights = (self._detail_changed * self._centred.std()) ** 4 + 1e-12
        return np.asarray(weights / weights.sum())


def _blurred(planes: Floats, deviation: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter(planes, deviation, axes=(0, 1)))


def _detail(planes: Floats) -> Floats:
    return planes - _blurred(planes, _DETAIL)


def _resized(planes: NDArray[Any], size: tuple[int, int]) -> Floats:
    images = (Image.fromarray(plane.astype(np.float32)) for plane in planes.transpose(2, 0, 1))
    return np.dstack([np.asarray(image.resize(size, Image.Resampling.BICUBIC)) for image in images])
