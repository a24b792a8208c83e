"""ReStyle's encoder: from a target and the current reconstruction to a step in W+. Names follow its checkpoints."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from stylediff.stylegan.generator import ScaledLinear, Shape


@dataclass(frozen=True)
class EncoderShape(Shape):
    """`widths` are the stem's and then each unit's. With `offsets` (e4e), later heads add to the first one.

    With `one_head`, all rows of W+ are equal, as they are for generated images. The "pooled" backbone is "resnet"
    with the max-pool of an ImageNet ResNet.
    """

    backbone: Literal["irse", "resnet", "pooled"]
    widths: tuple[int, ...]
    offsets: bool = False
    head_convs: int = 4
    input_size: tuple[int, int] = (256, 256)
    iterations: int = 5
    one_head: bool = False


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)


def _projection(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(_conv(inputs, outputs, 1, 2), nn.BatchNorm2d(outputs))


class _Gate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = _conv(width, max(1, width // 16), 1), _conv(max(1, width // 16), width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return torch.sigmoid(self.fc2(self.fc1(x.mean((2, 3), keepdim=True)).relu()))


class _IrseUnit(nn.Module):
    def __init__(self, inputs: int, outputs: int, first: bool) -> None:
        super().__init__()
        self.stride = 2 if first or inputs != outputs else 1
        self.shortcut_layer = _projection(inputs, outputs) if inputs != outputs else None
        self.res_layer = nn.Sequential(
            nn.BatchNorm2d(inputs),
            _conv(inputs, outputs),
            nn.PReLU(outputs),
            _conv(outputs, outputs, stride=self.stride),
            nn.BatchNorm2d(outputs),
            _Gate(outputs),
        )

    def forward(self, x: Tensor) -> Tensor:
        *layers, gate = self.res_layer
        branch = x
        for layer in layers:
            branch = layer(branch)
        shortcut = self.shortcut_layer(x) if self.shortcut_layer else x[:, :, :: self.stride, :: self.stride]
        return torch.addcmul(shortcut, branch, gate(branch))


class ResnetUnit(nn.Module):
    def __init__(self, inputs: int, outputs: int, first: bool = False) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(inputs, outputs, stride=1 if inputs == outputs else 2), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = _conv(outputs, outputs), nn.BatchNorm2d(outputs)
        self.downsample = nn.Identity() if inputs == outputs else _projection(inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu_(self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_())) + self.downsample(x))


class _Head(nn.Module):
    def __init__(self, inputs: int, w_size: int, convs: int) -> None:
        super().__init__()
        sizes = [inputs, *[w_size] * (convs - 1)]
        self.convs = nn.Sequential(
            *(part for size in sizes for part in (nn.Conv2d(size, w_size, 3, 2, 1), nn.LeakyReLU()))
        )
        self.linear = ScaledLinear(w_size, w_size)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear.forward(self.convs(x).flatten(1))


class StepEncoder(nn.Module):
    def __init__(self, shape: EncoderShape, rows: int, w_size: int) -> None:
        super().__init__()
        self.shape, self.rows = shape, rows
        stem = shape.widths[0]
        unit: type[_IrseUnit | ResnetUnit]
        if shape.backbone == "irse":
            unit, self.input_layer = _IrseUnit, nn.Sequential(_conv(6, stem), nn.BatchNorm2d(stem), nn.PReLU(stem))
        else:
            unit, self.conv1, self.bn1, self.relu = (
                ResnetUnit,
                _conv(6, stem, 7, 2),
                nn.BatchNorm2d(stem),
                nn.PReLU(stem),
            )
        self.body = nn.Sequential(*(unit(*pair, index == 0) for index, pair in enumerate(pairwise(shape.widths))))
        heads = 1 if shape.one_head else rows
        self.styles = nn.ModuleList(_Head(shape.widths[-1], w_size, shape.head_convs) for _ in range(heads))

    def features(self, x: Tensor) -> Tensor:
        x = x.contiguous(memory_format=torch.channels_last)
        x = self.input_layer(x) if self.shape.backbone == "irse" else self.relu(self.bn1(self.conv1(x)))
        features: Tensor = self.body(functional.max_pool2d(x, 3, 2, 1) if self.shape.backbone == "pooled" else x)
        return features

    def forward(self, x: Tensor) -> Tensor:
        features = self.features(x)
        first, *others = (head(features) for head in self.styles)
        steps = [first, *(first + other if self.shape.offsets else other for other in others)]
        return torch.stack(steps, 1).expand(-1, self.rows, -1)
