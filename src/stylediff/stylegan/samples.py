"""A generator's samples as a dataset. Image i depends only on the seed and on i."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.stylegan.model import StyleModel


@dataclass(frozen=True, eq=False)
class Samples:
    """`psi` pulls w toward its mean; `z_limit` keeps every entry of z within that many standard deviations."""

    model: StyleModel
    count: int
    seed: int = 0
    psi: float = 1.0
    z_limit: float | None = None

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Image.Image:
        return self.model.draw(self.styles(slice(index, index + 1)))[0]

    def styles(self, part: slice) -> Floats:
        from scipy.special import ndtr, ndtri

        shape, randoms = (
            self.model.generator.shape,
            [np.random.default_rng([self.seed, i]) for i in range(self.count)[part]],
        )
        # By the inverse distribution function, so that a seed gives a like image at every limit.
        outside = ndtr(-self.z_limit) if self.z_limit else 1e-12
        z = ndtri(np.stack([random.uniform(outside, 1 - outside, shape.z_size) for random in randoms]))
        return self.model.styles_of_noise(z, [int(random.integers(shape.classes or 1)) for random in randoms], self.psi)
