"""What some real points need from the picks."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.stats.herding import cosine_distances, radii

# The neighbour that sets the kernel's width, and the one whose ball compares the two sets' densities.
_KERNEL_RANK, _DENSITY_RANK = 10, 13
# What an image that the development set has plenty of is worth, beside one that it lacks.
_LEAST_WORTH = 0.03


@dataclass(frozen=True, eq=False)
class Demand:
    """How well each point would be covered by each other (`kernel`), how well it is `covered`, and its `worth`."""

    kernel: Floats
    covered: Floats
    worth: Floats

    @classmethod
    def of(cls, points: Floats, mass: Floats, dev: Floats, labelled: Floats, lacking: Floats | float) -> "Demand":
        """Of unit vectors. `labelled` are earlier picks, and `lacking` is what the findings say of each point."""
        distances, to_dev = cosine_distances(points, points), cosine_distances(points, dev)
        worth = _LEAST_WORTH + np.maximum(_excess(distances, to_dev, mass), lacking)
        closest = to_dev.min(axis=1)
        for rows in blocks(len(labelled), 4096):
            closest = np.minimum(closest, cosine_distances(points, labelled[rows]).min(axis=1))
        # With a width of its own for each point (Zelnik-Manor and Perona, 2004), a uniform drive gets its share too.
        widths = radii(distances, _KERNEL_RANK)
        kernel = np.exp(np.divide(distances, -widths[:, None], out=distances), out=distances)
        return cls(kernel, np.exp(-closest / widths), worth)


def _excess(distances: Floats, to_dev: Floats, mass: Floats) -> Floats:
    """Around each point, the part of the real set's density that the development set does not match."""
    balls = radii(distances, _DENSITY_RANK)[:, None]
    expected = (distances <= balls) @ (mass / mass.sum()).astype(np.float32) * to_dev.shape[1]
    found = (to_dev <= balls).sum(axis=1)
    # Half a standard error more, or chance gaps between a few images would draw the picks.
    return np.asarray(1 - (found + np.sqrt(found + 0.25) / 2) / expected).clip(0)
