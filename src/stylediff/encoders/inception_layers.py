"""The layout of the 2015 Inception network, over any back end's convolutions and pools."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, get_args

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.encoders.spec import Layer

Maps = TypeVar("Maps")
LAYERS: tuple[int, ...] = get_args(Layer)
SIDE = 299
_NORM_EPSILON = 0.001


@dataclass(frozen=True, eq=False)
class Conv:
    """With its batch norm folded in."""

    weight: Floats
    bias: Floats
    stride: int
    padding: tuple[int, int]

    @classmethod
    def read(cls, tensors: Callable[[str], Floats], name: str, stride: int, padded: bool) -> "Conv":
        gain, offset, mean, variance = (
            tensors(f"{name}.bn.{part}").astype(np.float64)
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale, weight = gain / np.sqrt(variance + _NORM_EPSILON), tensors(f"{name}.conv.weight")
        padding = (weight.shape[2] // 2, weight.shape[3] // 2) if padded and stride == 1 else (0, 0)
        folded = (weight * scale[:, None, None, None]).astype(np.float32)
        return cls(folded, (offset - mean * scale).astype(np.float32), stride, padding)


class Backend(Protocol[Maps]):
    def conv(self, x: Maps, name: str, stride: int, padded: bool) -> Maps: ...
    def relu(self, x: Maps) -> Maps: ...
    def max_pool(self, x: Maps, stride: int) -> Maps: ...
    def average_pool(self, x: Maps) -> Maps: ...
    def join(self, parts: list[Maps]) -> Maps: ...


@dataclass(frozen=True)
class Network(Generic[Maps]):
    """Pools are 3 x 3. At stride 1 they are padded, and averages leave the padding out."""

    backend: Backend[Maps]

    def maps(self, x: Maps, layer: int) -> Maps:
        """The features of width `layer`, before their spatial mean."""
        x = self._unit(self._unit(x, "Conv2d_1a_3x3", 2), "Conv2d_2a_3x3", padded=False)
        x = self.backend.max_pool(self._unit(x, "Conv2d_2b_3x3"), 2)
        if layer > 64:
            x = self.backend.max_pool(self._unit(self._unit(x, "Conv2d_3b_1x1"), "Conv2d_4a_3x3", padded=False), 2)
        if layer > 192:
            for block in "5b", "5c", "5d":
                x = self._mixed(x, f"Mixed_{block}", {"branch5x5": 2, "branch3x3dbl": 3})
            x = self._reduction(x, "Mixed_6a", {"branch3x3": 1, "branch3x3dbl": 3})
            for block in "6b", "6c", "6d", "6e":
                x = self._mixed(x, f"Mixed_{block}", {"branch7x7": 3, "branch7x7dbl": 5})
        if layer > 768:
            x = self._reduction(x, "Mixed_7a", {"branch3x3": 2, "branch7x7x3": 4})
            x = self._forked(self._forked(x, "Mixed_7b", averaged=True), "Mixed_7c", averaged=False)
        return x

    def _unit(self, x: Maps, name: str, stride: int = 1, padded: bool = True) -> Maps:
        return self.backend.relu(self.backend.conv(x, name, stride, padded))

    def _chain(self, x: Maps, name: str, length: int, last_stride: int = 1) -> Maps:
        for step in range(1, length + 1):
            x = self._unit(x, f"{name}_{step}" if length > 1 else name, last_stride if step == length else 1)
        return x

    def _averaged(self, x: Maps, block: str) -> Maps:
        # A mean commutes with a 1 x 1 convolution, after which there are far fewer channels to pool.
        return self.backend.relu(self.backend.average_pool(self.backend.conv(x, f"{block}.branch_pool", 1, True)))

    def _mixed(self, x: Maps, block: str, chains: dict[str, int]) -> Maps:
        branches = [self._chain(x, f"{block}.{name}", length) for name, length in {"branch1x1": 1, **chains}.items()]
        return self.backend.join([*branches, self._averaged(x, block)])

    def _reduction(self, x: Maps, block: str, chains: dict[str, int]) -> Maps:
        branches = [self._chain(x, f"{block}.{name}", length, 2) for name, length in chains.items()]
        return self.backend.join([*branches, self.backend.max_pool(x, 2)])

    def _forked(self, x: Maps, block: str, averaged: bool) -> Maps:
        stems = {
            f"{block}.branch3x3_2": self._unit(x, f"{block}.branch3x3_1"),
            f"{block}.branch3x3dbl_3": self._chain(x, f"{block}.branch3x3dbl", 2),
        }
        forks = [self._unit(stem, name + fork) for name, stem in stems.items() for fork in "ab"]
        pooled = (
            self._averaged(x, block) if averaged else self._unit(self.backend.max_pool(x, 1), f"{block}.branch_pool")
        )
        return self.backend.join([self._unit(x, f"{block}.branch1x1"), *forks, pooled])
