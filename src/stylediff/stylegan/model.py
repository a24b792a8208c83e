"""A generator, perhaps with its encoder, as arrays and pictures in and out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from stylediff.base.arrays import Floats, Mask
from stylediff.base.torch_extra import best_device, exact_inference
from stylediff.stylegan.encoder import StepEncoder
from stylediff.stylegan.folding import fold_batch_norms
from stylediff.stylegan.generator import Generator

# Larger batches of large images fall out of the processor's cache.
_PIXELS_PER_BATCH = {"cpu": 2**16, "cuda": 2**23, "mps": 2**21}


def signed_pixels(images: Iterable[Image.Image]) -> Floats:
    """RGB images of one size as [images, 3, height, width], from -1 to 1."""
    pixels: Floats = np.stack([np.asarray(image, np.float32) for image in images]).transpose(0, 3, 1, 2) / 127.5 - 1
    return pixels


def as_pictures(images: Tensor) -> list[Image.Image]:
    pixels = (images * 127.5 + 127.5).round().clamp(0, 255).byte().permute(0, 2, 3, 1)
    return list(map(Image.fromarray, pixels.cpu().numpy()))


@dataclass(frozen=True, eq=False)
class StyleModel:
    generator: Generator
    encoder: StepEncoder | None = None

    def ready(self) -> "StyleModel":
        """On the best device, and in the form that is quickest for inference."""
        self.generator.eval().to(best_device())
        if self.encoder:
            fold_batch_norms(self.encoder.eval())
            self.encoder.to(best_device())
        return self

    def tensor(self, values: Floats) -> Tensor:
        return torch.tensor(np.asarray(values, np.float32), device=self.generator.start.device)

    @cached_property
    def in_stylespace(self) -> Mask:
        return self.generator.in_stylespace().cpu().numpy()

    def synthesise(self, styles: Tensor) -> Iterator[Tensor]:
        """Batches of images. A square generator draws wide frames between bars, which are cut off here."""
        height, width = self.generator.shape.size()
        wanted_height, wanted_width = self.encoder.shape.input_size if self.encoder else (height, width)
        bar = (height - width * wanted_height // wanted_width) // 2
        for part in torch.split(styles, max(1, _PIXELS_PER_BATCH[styles.device.type] // (height * width))):
            yield self.generator(part)[:, :, bar : height - bar].expand(-1, 3, -1, -1)

    def view(self, w: Tensor) -> Tensor:
        """The images of W+ as the encoder sees them."""
        assert self.encoder
        size = self.encoder.shape.input_size
        parts = self.synthesise(self.generator.to_styles(w))
        return torch.cat([functional.adaptive_avg_pool2d(images, size) for images in parts])

    @cached_property
    def average_view(self) -> Tensor:
        with exact_inference():
            return self.view(self.generator.w_average[None])

    def refine(self, targets: Tensor) -> Iterator[Tensor]:
        """W+ after each iteration. The image of the last one is never needed, so it is not made."""
        assert self.encoder
        w = self.generator.w_average.expand(len(targets), -1, -1)
        for iteration in range(self.encoder.shape.iterations):
            current = self.view(w) if iteration else self.average_view.expand_as(targets)
            w = w + self.encoder(torch.cat([targets, current], 1))
            yield w

    def to_target(self, image: Image.Image) -> Image.Image:
        assert self.encoder
        return image.resize(self.encoder.shape.input_size[::-1], Image.Resampling.BILINEAR)

    @exact_inference()
    def encode(self, images: Sequence[Image.Image]) -> Floats:
        """Full style vectors of RGB images."""
        *_, w = self.refine(self.tensor(signed_pixels(map(self.to_target, images))))
        return self.generator.to_styles(w).cpu().numpy()

    @exact_inference()
    def styles_of_noise(self, z: Floats, classes: Sequence[int], psi: float) -> Floats:
        latents = self.tensor(z)
        w = self.generator.to_w(latents, torch.tensor(classes, device=latents.device))
        average = self.generator.w_average
        return self.generator.to_styles(average + psi * (w[:, None] - average)).cpu().numpy()

    @exact_inference()
    def complete(self, stylespace: Floats) -> Floats:
        """Full style vectors, with the toRGB styles of the w that fits the given ones best."""
        size = self.generator.shape.w_size
        corners = self.generator.to_styles(self.tensor(np.eye(size + 1, size))).cpu().numpy().astype(np.float64)
        basis, origin, known = corners[:-1] - corners[-1], corners[-1], self.in_stylespace
        styles: Floats = origin + np.linalg.lstsq(basis[:, known].T, (stylespace - origin[known]).T)[0].T @ basis
        styles[:, known] = stylespace
        return styles

    @exact_inference()
    def draw(self, styles: Floats) -> list[Image.Image]:
        return [picture for images in self.synthesise(self.tensor(styles)) for picture in as_pictures(images)]
