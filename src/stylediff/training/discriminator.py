"""StyleGAN2's discriminator, and the augmentation of all that it sees."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from stylediff.stylegan.generator import GeneratorShape, ScaledLinear

_GROUP = 4


def _activate(x: Tensor) -> Tensor:
    return functional.leaky_relu(x, 0.2)


class _ScaledConv(nn.Module):
    """`gain` stands for that of the activation before it."""

    def __init__(self, inputs: int, outputs: int, kernel: int, gain: float = math.sqrt(2)) -> None:
        super().__init__()
        self.scale = gain / math.sqrt(inputs * kernel**2)
        self.weight = nn.Parameter(torch.randn(outputs, inputs, kernel, kernel))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d(x, self.weight * self.scale, self.bias, padding=self.weight.shape[-1] // 2)


class _Halving(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = _ScaledConv(inputs, inputs, 3), _ScaledConv(inputs, outputs, 3)
        self.shortcut = _ScaledConv(inputs, outputs, 1, gain=1)

    def forward(self, x: Tensor) -> Tensor:
        branch = _activate(self.second(functional.avg_pool2d(_activate(self.first(x)), 2)))
        joined: Tensor = branch + self.shortcut(functional.avg_pool2d(x, 2))
        return joined / math.sqrt(2)


class Discriminator(nn.Module):
    def __init__(self, shape: GeneratorShape) -> None:
        super().__init__()
        last = shape.widths[0]
        self.from_rgb = _ScaledConv(3, shape.widths[-1], 1)
        self.body = nn.Sequential(*(_Halving(*pair) for pair in pairwise(shape.widths[::-1])))
        self.mix = _ScaledConv(last + 1, last, 3)
        self.hidden, self.score = ScaledLinear(last * math.prod(shape.grid), last), ScaledLinear(last, 1)

    def forward(self, images: Tensor) -> Tensor:
        x = self.body(_activate(self.from_rgb(images.contiguous(memory_format=torch.channels_last))))
        # The spread within a few images gives away a generator that lacks variety.
        groups = x.float().reshape(_GROUP, len(x) // _GROUP, -1)
        spread = (groups.var(0, correction=0) + 1e-8).sqrt().mean(1).repeat(_GROUP).to(x.dtype)
        x = _activate(self.mix(torch.cat([x, spread[:, None, None, None].expand_as(x[:, :1])], 1)))
        scores: Tensor = self.score(2 * _activate(self.hidden(x.flatten(1))))
        return scores.float()


def augment(images: Tensor, chance: float) -> Tensor:
    """DiffAugment's colour, shift and cut-out, each applied to an image with this chance. Gradients pass through."""
    count, _, height, width = images.shape

    def sometimes() -> Tensor:
        return torch.rand(count, 1, 1, 1, device=images.device) < chance

    def amount() -> Tensor:
        return (2 * torch.rand(count, 1, 1, 1, device=images.device) - 1) * sometimes()

    images = images + amount() / 2
    images = images + amount() * (images - images.mean(1, keepdim=True))
    images = images + amount() / 2 * (images - images.mean((1, 2, 3), keepdim=True))
    rows, columns = torch.arange(height).to(images)[:, None], torch.arange(width).to(images)
    shown = sometimes().logical_not()
    for places, side, axis in (rows, height, 2), (columns, width, 3):
        source = places + (amount() * side / 8).round()
        images = images.gather(axis, source.clamp(0, side - 1).long().expand_as(images))
        shown = shown | ((places - side * torch.rand(count, 1, 1, 1, device=images.device)).abs() > side / 4)
    return images * shown
