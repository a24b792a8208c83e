"""Inception on ONNX Runtime, for the CPU."""

from collections.abc import Callable

import onnx
from onnx import TensorProto, helper

from stylediff.base.arrays import Floats
from stylediff.encoders.inception_layers import SIDE, Conv, Network
from stylediff.encoders.onnx_graph import Graph


class _Backend(Graph):
    def __init__(self, tensors: Callable[[str], Floats]) -> None:
        super().__init__()
        self._tensors = tensors

    def conv(self, x: str, name: str, stride: int, padded: bool) -> str:
        conv = Conv.read(self._tensors, name, stride, padded)
        return self.op("Conv", x, conv.weight, conv.bias, strides=[stride] * 2, pads=conv.padding * 2)

    def relu(self, x: str) -> str:
        return self.op("Relu", x)

    def max_pool(self, x: str, stride: int) -> str:
        return self.op("MaxPool", x, kernel_shape=[3, 3], strides=[stride] * 2, pads=[int(stride == 1)] * 4)

    def average_pool(self, x: str) -> str:
        return self.op("AveragePool", x, kernel_shape=[3, 3], pads=[1] * 4)

    def join(self, parts: list[str]) -> str:
        return self.op("Concat", *parts, axis=1)


def inception_graph(tensors: Callable[[str], Floats], layer: int) -> onnx.ModelProto:
    graph = _Backend(tensors)
    features = graph.op("Flatten", graph.op("GlobalAveragePool", Network(graph).maps("pixels", layer)))
    return graph.model(helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, SIDE, SIDE]), features)
