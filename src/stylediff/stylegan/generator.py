"""The StyleGAN2 generator, from z, W+ or a style vector."""

import math
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

BLUR_TAPS = (1, 3, 3, 1)

_GAIN = math.sqrt(2)
_SLOPE = 0.2


class Shape:
    @classmethod
    def from_json(cls, sizes: dict[str, Any]) -> Self:
        return cls(**{name: tuple(size) if isinstance(size, list) else size for name, size in sizes.items()})


@dataclass(frozen=True)
class GeneratorShape(Shape):
    """`widths` are the channels on the starting `grid` (rows, columns) and after each doubling of it.

    `clamp` bounds activations, as in mixed-precision training.
    """

    widths: tuple[int, ...]
    z_size: int = 512
    w_size: int = 512
    mapping_layers: int = 8
    mapping_rate: float = 0.01
    classes: int = 0
    colours: int = 3
    clamp: float | None = None
    grid: tuple[int, int] = (4, 4)

    def size(self, block: int = -1) -> tuple[int, int]:
        """Height and width of a block's output; by default, of the image."""
        doublings = block % len(self.widths)
        return self.grid[0] << doublings, self.grid[1] << doublings


class ScaledLinear(nn.Module):
    """Weights are stored at unit scale, which equalises their learning rates."""

    def __init__(self, inputs: int, outputs: int, bias: float = 0, rate: float = 1) -> None:
        super().__init__()
        self.rate = rate
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / rate)
        self.bias = nn.Parameter(torch.full([outputs], float(bias)))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x * (self.rate / math.sqrt(x.shape[-1])), self.weight, self.bias * self.rate)


def _blur_kernel(like: Tensor) -> Tensor:
    taps = like.new_tensor(BLUR_TAPS) / 4
    return torch.outer(taps, taps).repeat(like.shape[1], 1, 1, 1)


def _clamped(x: Tensor, bound: float | None) -> Tensor:
    return x if bound is None else x.clamp(-bound, bound)


class StyledConv(nn.Module):
    noise: Tensor

    def __init__(self, inputs: int, outputs: int, block: int, row: int, shape: GeneratorShape) -> None:
        super().__init__()
        self.row, self.clamp = row, shape.clamp
        self.affine = ScaledLinear(shape.w_size, inputs, bias=1)
        self.weight = nn.Parameter(torch.randn(outputs, inputs, 3, 3))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.noise_strength = nn.Parameter(torch.zeros(1))
        self.register_buffer("noise", torch.randn(shape.size(block)))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        style = style / math.sqrt(self.weight[0].numel())
        # The activation's gain is folded in here and below, which saves a pass over the image.
        rescale = _GAIN * torch.rsqrt(style.square() @ self.weight.square().sum((2, 3)).T + 1e-8)
        # Style and demodulation are per-channel factors. They go on whichever is smaller: weights or activations.
        on_weights = len(x) == 1 and x.numel() > self.weight.numel()
        if on_weights:
            weight = self.weight * (rescale.T * style)[:, :, None, None]
        else:
            weight, x = self.weight, x * style.to(x.dtype)[:, :, None, None]
        bias = _GAIN * self.bias if on_weights else None
        if x.shape[-2] < len(self.noise):
            x = functional.conv_transpose2d(x, weight.transpose(0, 1), stride=2)
            x = functional.conv2d(x, _blur_kernel(x), bias, padding=1, groups=x.shape[1])
        else:
            x = functional.conv2d(x, weight, bias, padding=1)
        if not on_weights:
            x = x * rescale.to(x.dtype)[:, :, None, None]
            x += (_GAIN * self.bias).to(x.dtype)[:, None, None]
        if not self.training:
            x += _GAIN * self.noise_strength * self.noise
        elif self.noise_strength.requires_grad or self.noise_strength.any():
            x += (_GAIN * self.noise_strength).to(x.dtype) * torch.randn_like(x[:, :1])
        return _clamped(functional.leaky_relu_(x, _SLOPE), self.clamp)


class ToRgb(nn.Module):
    def __init__(self, inputs: int, row: int, shape: GeneratorShape) -> None:
        super().__init__()
        self.row, self.clamp = row, shape.clamp
        self.affine = ScaledLinear(shape.w_size, inputs, bias=1)
        self.weight = nn.Parameter(torch.randn(shape.colours, inputs))
        self.bias = nn.Parameter(torch.zeros(shape.colours))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        weights = self.weight * style[:, None] / math.sqrt(x.shape[1])
        colours = (weights @ x.flatten(2)).reshape(len(x), -1, *x.shape[2:])
        return _clamped(colours + self.bias[:, None, None], self.clamp)


class Generator(nn.Module):
    """A full style vector joins all layers' styles in execution order. StyleSpace is its part for the 3 x 3 layers."""

    w_average: Tensor

    def __init__(self, shape: GeneratorShape) -> None:
        super().__init__()
        self.shape = shape
        self.class_embedding = ScaledLinear(shape.classes, shape.w_size) if shape.classes else None
        sizes = [shape.z_size + shape.w_size * bool(shape.classes), *[shape.w_size] * (shape.mapping_layers - 1)]
        self.mapping = nn.ModuleList(ScaledLinear(size, shape.w_size, rate=shape.mapping_rate) for size in sizes)
        self.start = nn.Parameter(torch.randn(shape.widths[0], *shape.grid))
        self._layers: list[StyledConv | ToRgb] = []
        for block, width in enumerate(shape.widths):
            if block:
                self._layers.append(StyledConv(shape.widths[block - 1], width, block, 2 * block - 1, shape))
            self._layers += [StyledConv(width, width, block, 2 * block, shape), ToRgb(width, 2 * block + 1, shape)]
        self.layers = nn.ModuleList(self._layers)
        self.register_buffer("w_average", torch.zeros(2 * len(shape.widths), shape.w_size))

    @property
    def style_widths(self) -> list[int]:
        return [layer.weight.shape[1] for layer in self._layers]

    def channels(self) -> list[tuple[int, int]]:
        """StyleSpace's (layer, channel) pairs. As in the StyleSpace paper, layer numbers count the toRGB layers."""
        convs = ((number, layer) for number, layer in enumerate(self._layers) if isinstance(layer, StyledConv))
        return [(number, channel) for number, layer in convs for channel in range(layer.weight.shape[1])]

    def in_stylespace(self) -> Tensor:
        """A mask over the full style vector."""
        is_conv = torch.tensor([isinstance(layer, StyledConv) for layer in self._layers])
        return is_conv.repeat_interleave(torch.tensor(self.style_widths)).to(self.start.device)

    def to_w(self, z: Tensor, classes: Tensor | None = None) -> Tensor:
        """[images, z] to [images, w]."""
        parts = [z]
        if self.class_embedding and classes is not None:
            parts.append(self.class_embedding(functional.one_hot(classes, self.shape.classes).to(z)))
        x = torch.cat([part * torch.rsqrt(part.square().mean(1, keepdim=True) + 1e-8) for part in parts], 1)
        for layer in self.mapping:
            x = _GAIN * functional.leaky_relu(layer(x), _SLOPE)
        return x

    def estimate_average(self) -> None:
        z = torch.randn(10_000, self.shape.z_size, generator=torch.Generator().manual_seed(0))
        self.w_average[:] = self.to_w(z.to(self.start.device)).mean(0)

    def to_styles(self, w: Tensor) -> Tensor:
        """W or W+ to full style vectors."""
        return torch.cat([layer.affine(w if w.ndim == 2 else w[:, layer.row]) for layer in self._layers], 1)

    def forward(self, styles: Tensor) -> Tensor:
        """Full style vectors to images, nominally in [-1, 1]."""
        x = self.start.expand(len(styles), -1, -1, -1).contiguous(memory_format=torch.channels_last)
        image: Tensor | None = None
        for layer, style in zip(self._layers, torch.split(styles, self.style_widths, 1), strict=True):
            if isinstance(layer, StyledConv):
                x = layer(x, style)
            elif image is None:
                image = layer(x, style)
            else:
                image = functional.conv_transpose2d(image, _blur_kernel(image), None, 2, 1, groups=image.shape[1])
                image += layer(x, style)
        assert image is not None
        return image
