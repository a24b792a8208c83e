"""How training is going: two pictures and two numbers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from stylediff.base.arrays import Floats
from stylediff.base.files import replacing
from stylediff.stats.frechet import Gaussian, between
from stylediff.stylegan.model import StyleModel, as_pictures
from stylediff.training.perceptual import Perception

_COLUMNS, _ROWS = 10, 4
_LEAST_WIDTH = 120


class Judge:
    """Always on the same images and the same z, so that successive results can be compared."""

    def __init__(self, real: Tensor, perception: Perception, folder: Path) -> None:
        self._real, self._perception, self._folder = real, perception, folder
        self._wanted = Gaussian.of_features(self._features(real))

    @torch.no_grad()
    def feature_distance(self, model: StyleModel) -> float:
        """The Fréchet distance of samples from the data, on the perceptual network. Writes samples.png."""
        shape, random = model.generator.shape, np.random.default_rng(0)
        z = random.standard_normal((len(self._real), shape.z_size))
        styles = model.styles_of_noise(z, random.integers(shape.classes or 1, size=len(z)).tolist(), 1)
        parts, size = model.synthesise(model.tensor(styles)), (self._real.shape[2], self._real.shape[3])
        made = torch.cat([functional.adaptive_avg_pool2d(part.clamp(-1, 1), size) for part in parts])
        self._write("samples.png", as_pictures(made[: _COLUMNS * _ROWS]))
        return between(self._wanted, Gaussian.of_features(self._features(made)))

    @torch.no_grad()
    def reconstruction_error(self, model: StyleModel) -> float:
        """The mean squared error on [-1, 1]. Writes reconstructions.png, with each real row above its rebuilt one."""
        real = self._real[: _COLUMNS * _ROWS]
        *_, w = model.refine(real)
        made = model.view(w).clamp(-1, 1)
        rows = zip(torch.split(real, _COLUMNS), torch.split(made, _COLUMNS), strict=True)
        self._write("reconstructions.png", as_pictures(torch.cat([row for pair in rows for row in pair])))
        return float(functional.mse_loss(made, real))

    def _features(self, images: Tensor) -> Floats:
        pooled = [self._perception.maps(part)[-1].float().mean((2, 3)) for part in torch.split(images, 32)]
        return torch.cat(pooled).cpu().numpy()

    def _write(self, name: str, pictures: Sequence[Image.Image]) -> None:
        zoom = -(-_LEAST_WIDTH // pictures[0].width)
        width, height = (zoom * side for side in pictures[0].size)
        sheet = Image.new("RGB", (_COLUMNS * width, len(pictures) // _COLUMNS * height))
        for index, picture in enumerate(pictures):
            sheet.paste(picture.resize((width, height)), (index % _COLUMNS * width, index // _COLUMNS * height))
        with replacing(self._folder / name) as partial:
            sheet.save(partial, compress_level=1)
