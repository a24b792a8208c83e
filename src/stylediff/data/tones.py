"""From values wider than 8 bits, in any units, to a well-exposed picture: a contrast stretch between percentiles."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.data.decoded import Levels

Values = NDArray[Any]

_CLIPPED = 0.005
_MEASURED_SIDE = 512
# No measurement is this large, but the usual no-data values of floats are.
_LARGEST = 1e30


def stretched(values: Values, *, rgb: bool = False, nodata: float | None = None) -> tuple[Image.Image, Levels | None]:
    """`values` are [height, width] or [height, width, bands]. What has no data is black.

    Three or four bands in one unit are red, green and blue. Of other bands, the picture is the mean.
    """
    bands = values.reshape(*values.shape[:2], -1)
    step = max(1, math.isqrt(bands[..., 0].size) // _MEASURED_SIDE)
    sparse = _known(bands[::step, ::step], nodata)
    ranges = [usual_range(band) for band in np.moveaxis(sparse, 2, 0)]
    lows, highs = zip(*ranges, strict=True)
    if rgb or (len(ranges) in {3, 4} and (values.dtype == np.uint8 or max(lows[:3]) < min(highs[:3]))):
        parts = [(slice(3), (min(lows[:3]), max(highs[:3])))]
    else:
        parts = [(slice(band, band + 1), limits) for band, limits in enumerate(ranges)]
    if values.dtype == np.uint8:
        return _picture(sum(bands[..., part].astype(np.float32) for part, _ in parts) / len(parts)), None
    tones: Any = sum(between(_known(bands[..., part], nodata), *limits) for part, limits in parts) / len(parts)
    tones = between(tones, *usual_range(tones[::step, ::step])) if len(parts) > 1 else tones
    means = [_mean(sparse[..., part].clip(*limits)) for part, limits in parts]
    span = np.mean([high - low for _, (low, high) in parts])
    return _picture(tones), Levels(8 * values.itemsize, float(np.mean(means)), float(span))


def between(values: Floats, low: float, high: float) -> Floats:
    """As 0 to 255."""
    tones: Floats = np.nan_to_num((values.clip(low, high) - low) / ((high - low) or 1) * 255)
    return tones


def usual_range(values: Floats) -> tuple[float, float]:
    """All but the outermost values, so that no single pixel decides it."""
    if not (values := values[~np.isnan(values)]).size:
        return 0.0, 0.0
    least, most = float(values.min()), float(values.max())
    if (inner := values[(values > least) & (values < most)]).size:
        # A border of one value, far from all the others, is padding or no data that the file does not declare.
        low, high = _quantiles(inner)
        if reach := 2 * (high - low):
            values = values[((values > least) | (low - least < reach)) & ((values < most) | (most - high < reach))]
    low, high = _quantiles(values)
    if low == high and (marks := values[values != low]).size:
        # A few marks on an even ground.
        faint, strong = _quantiles(marks)
        return min(low, faint), max(high, strong)
    return low, high


def _quantiles(values: Floats) -> tuple[float, float]:
    cut = math.ceil(_CLIPPED * values.size) if values.size > 2 else 0
    ordered = np.partition(values, [cut, -1 - cut])
    return float(ordered[cut]), float(ordered[-1 - cut])


def _known(values: Values, nodata: float | None) -> Floats:
    """As float32, with NaN where there is no data."""
    with np.errstate(over="ignore", invalid="ignore"):
        known = values.astype(np.float32)
        known[~(np.abs(known) < _LARGEST) | (known == np.float32(np.nan if nodata is None else nodata))] = np.nan
    return known


def _mean(values: Floats) -> float:
    return float(known.mean(dtype=np.float64)) if (known := values[~np.isnan(values)]).size else 0.0


def _picture(tones: Any) -> Image.Image:
    pixels = np.rint(tones).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
