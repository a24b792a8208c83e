"""Linear layers in 8-bit integers, for an ONNX graph.

A transformer has a few channels and tokens whose activations are tens or thousands of times the rest, and one scale
for a whole tensor leaves the others only a few levels. A Hadamard rotation spreads those channels out (QuaRot, arXiv
2404.00456), and a scale for each token takes care of those tokens. Neither needs sample images.
"""

import math

import numpy as np
from scipy.linalg import hadamard

from stylediff.base.arrays import Floats
from stylediff.encoders.onnx_graph import CONTRIB, Graph

# Seven bits: eight overflow the 16-bit sums of processors without VNNI.
WEIGHT_LIMIT = 63
# Channels that are rotated together. The rotation runs in float32, and its cost grows with this.
_BLOCK = 32


def int8_linear(graph: Graph, x: str, weight: Floats, bias: Floats | None = None) -> str:
    """One scale for each output's weights, and one for all of `x`."""
    step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / WEIGHT_LIMIT
    rounded = np.rint(weight.T / step).astype(np.int8)
    return graph.op("DynamicQuantizeMatMul", x, rounded, step, "", "" if bias is None else bias, domain=CONTRIB)


def rotated(graph: Graph, x: str, weight: Floats) -> tuple[str, Floats]:
    """`x`, of shape [1, tokens, inputs], and the weights in another basis. Their product stays as it was."""
    inputs = weight.shape[1]
    block = math.gcd(inputs, _BLOCK)
    signs = hadamard(block, float)
    x = graph.op("MatMul", graph.op("Reshape", x, np.array([-1, block])), signs.astype(np.float32))
    # In float64 the order of these sums cannot matter, so every machine gets the same integers.
    turned = (weight.reshape(-1, block) @ signs / block).reshape(weight.shape)
    return graph.op("Reshape", x, np.array([1, -1, inputs])), turned.astype(np.float32)


def int8_linear_by_token(graph: Graph, x: str, weight: Floats, bias: Floats) -> str:
    """With a scale for each token."""
    scale = graph.op("Max", graph.op("ReduceMax", graph.op("Abs", x), np.array([-1])), np.array(1e-12, np.float32))
    product = int8_linear(graph, graph.op("Mul", x, graph.op("Reciprocal", scale)), weight)
    return graph.op("Add", graph.op("Mul", product, scale), bias)
