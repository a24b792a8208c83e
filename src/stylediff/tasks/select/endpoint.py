"""The paper's covering rule."""

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.features.axes import Axes


def endpoint(dev: Floats, real: Floats, k: int, axes: Axes, normalize: bool = True) -> tuple[Indices, int]:
    """On the axis with the largest distance, the real images from the end toward which the real mean lies.

    Returns their rows and that axis.
    """
    top = int(axes.distances(dev, real, normalize).argmax())
    dev_values, real_values = (axes.scores(side, slice(top, top + 1))[:, 0] for side in (dev, real))
    toward_real = real_values if real_values.mean() >= dev_values.mean() else -real_values
    return np.argsort(-toward_real, kind="stable")[:k], top
