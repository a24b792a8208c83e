"""Picks whole images for the objects that they hold."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.stats.herding import Sphere, herd
from stylediff.tasks.compare.search import Search
from stylediff.tasks.objects.crops import Crops
from stylediff.tasks.select.demand import Demand
from stylediff.tasks.select.pool import Bursts


def pick_for_objects(
    search: Search, crops: Sequence[Crops], usable: Indices, earlier: Indices, weights: Floats, k: int
) -> dict[int, str]:
    """Up to k of the `usable` rows, as places among them, each with the class of the box that is most needed.

    The crops are what is covered, and an image covers a crop as well as the best of its own crops does.
    """
    dev, real = crops
    if not len(dev.rows) or not len(real.rows):
        raise StyleDiffError(f"{option('objects')} needs at least one box in each set.")
    sphere = Sphere(dev.embedding.vectors, real.embedding.vectors)
    classes = np.union1d(dev.classes, real.classes)

    def placed(side: Crops) -> Floats:
        """A crop of another class is far away, however alike it looks."""
        own_class = (side.classes[:, None] == classes).astype(np.float32)
        return np.hstack([sphere(side.embedding.vectors), own_class]) / np.float32(2**0.5)

    offered, points = np.flatnonzero(np.isin(real.rows, usable)), placed(real)
    offered = offered[np.argsort(real.rows[offered], kind="stable")]
    if not len(offered):
        return {}
    images, starts, counts = np.unique(usable.searchsorted(real.rows[offered]), return_index=True, return_counts=True)
    # The two sets' crops are samples at different rates for each class, so the true counts are compared as well.
    in_dev, in_real = (side.weights @ (side.classes[:, None] == classes) / side.weights.sum() for side in crops)
    codes = classes.searchsorted(real.classes[offered])
    mass, labelled = real.weights[offered], points[np.isin(real.rows, earlier)]
    demand = Demand.of(points[offered], mass, placed(dev), labelled, 1 - in_dev[codes] / in_real[codes])

    pool = Bursts(search).pool(images, np.ones(len(images)), images[:0])
    wish = np.where(np.isin(images, pool.rows[pool.new]) & (weights[images] > 0), weights[images], -1)
    kernel = np.maximum.reduceat(demand.kernel, starts, axis=1)
    picks = {}
    for index in islice(herd(kernel, demand.covered, mass * demand.worth, lambda _: wish), k):
        own = slice(starts[index], starts[index] + counts[index])
        picks[int(images[index])] = f"objects: {classes[codes[own][demand.worth[own].argmax()]]}"
    return picks
