"""Inception on torch, for a GPU."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from stylediff.base.arrays import Floats
from stylediff.base.torch_extra import exact_inference
from stylediff.encoders.inception_layers import Conv, Network


class TorchInception:
    def __init__(self, tensors: Callable[[str], Floats], layer: int, device: str) -> None:
        self._tensors, self._layer, self._device = tensors, layer, device
        self._convs: dict[str, tuple[Tensor, Tensor, tuple[int, int]]] = {}

    def __call__(self, pixels: Floats) -> Floats:
        with exact_inference():
            x = torch.tensor(pixels).to(self._device, memory_format=torch.channels_last)
            return Network(self).maps(x, self._layer).mean((2, 3)).cpu().numpy()

    def conv(self, x: Tensor, name: str, stride: int, padded: bool) -> Tensor:
        if name not in self._convs:
            conv = Conv.read(self._tensors, name, stride, padded)
            weight = torch.tensor(conv.weight).to(x.device, memory_format=torch.channels_last)
            self._convs[name] = weight, x.new_tensor(conv.bias), conv.padding
        weight, bias, padding = self._convs[name]
        return functional.conv2d(x, weight, bias, stride, padding)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu_()

    def max_pool(self, x: Tensor, stride: int) -> Tensor:
        return functional.max_pool2d(x, 3, stride, int(stride == 1))

    def average_pool(self, x: Tensor) -> Tensor:
        return functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False)

    def join(self, parts: list[Tensor]) -> Tensor:
        return torch.cat(parts, 1)
