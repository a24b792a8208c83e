"""Builds ONNX graphs of SigLIP's two towers straight from the checkpoint's tensors."""

from collections.abc import Callable

import numpy as np
import onnx
from onnx import TensorProto, helper
from scipy.ndimage import distance_transform_edt, zoom

from stylediff.base.arrays import Floats, Indices
from stylediff.encoders.checkpoint import Tower
from stylediff.encoders.onnx_graph import CONTRIB, Graph

Weights = Callable[[str], Floats]

# Seven bits: eight overflow the 16-bit sums of processors without VNNI.
_WEIGHT_LIMIT = 63


class _Builder(Graph):
    def __init__(self, weights: Weights, tower: Tower, quantize: bool) -> None:
        super().__init__()
        self.weights = weights
        self.tower = tower
        self.quantize = quantize

    def layer(self, name: str) -> tuple[Floats, Floats]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def exact_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        if not self.quantize:
            return self.exact_linear(x, weight, bias)
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _WEIGHT_LIMIT
        rounded = np.rint(weight.T / step).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, rounded, step, "", bias, domain=CONTRIB)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=self.tower.layer_norm_eps)

    def mlp(self, x: str, norm: str, name: str) -> str:
        hidden = self.op("FastGelu", self.linear(self.norm(x, norm), *self.layer(f"{name}.fc1")), domain=CONTRIB)
        return self.op("Add", x, self.linear(hidden, *self.layer(f"{name}.fc2")))

    def blocks(self, x: str) -> str:
        """The transformer, on [batch, tokens, width]."""
        for index in range(self.tower.num_hidden_layers):
            name = f"encoder.layers.{index}"
            weights, biases = zip(*(self.layer(f"{name}.self_attn.{part}_proj") for part in "qkv"), strict=True)
            joined = self.linear(self.norm(x, f"{name}.layer_norm1"), np.concatenate(weights), np.concatenate(biases))
            parts = [f"{joined}_{part}" for part in "qkv"]
            self.nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=3))
            mixed = self.op("MultiHeadAttention", *parts, num_heads=self.tower.num_attention_heads, domain=CONTRIB)
            x = self.op("Add", x, self.linear(mixed, *self.layer(f"{name}.self_attn.out_proj")))
            x = self.mlp(x, f"{name}.layer_norm2", f"{name}.mlp")
        return x

    def attention_pool(self, x: str) -> str:
        """The one query is a constant, so it folds into the keys and values need projecting only after pooling."""
        heads = self.tower.num_attention_heads
        to_query, to_key, to_value = np.split(self.weights("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self.weights("head.attention.in_proj_bias"), 3)
        width = len(to_query)
        query = (to_query @ self.weights("head.probe").ravel() + query_bias).reshape(heads, -1)
        to_logits = np.einsum("hd,hdw->wh", query, to_key.reshape(heads, -1, width)) / (width / heads) ** 0.5
        attention = self.op("Softmax", self.op("MatMul", x, to_logits), axis=1)
        pooled = self.op("MatMul", self.op("Transpose", attention, perm=[0, 2, 1]), x)
        pooled = self.op("Reshape", pooled, np.array([heads, 1, width]))
        values = self.op("MatMul", pooled, to_value.reshape(heads, -1, width).transpose(0, 2, 1))
        values = self.op("Add", self.op("Reshape", values, np.array([1, width])), value_bias)
        return self.mlp(self.exact_linear(values, *self.layer("head.attention.out_proj")), "head.layernorm", "head.mlp")


def vision_graph(weights: Weights, tower: Tower, grid: int, quantize: bool = True) -> onnx.ModelProto:
    """From one image's RGB bytes, `grid` patches a side, to its vector.

    One image a call, because dynamic quantisation takes its scale from everything in the call.
    """
    graph = _Builder(weights, tower, quantize)
    kernel, bias = graph.layer("embeddings.patch_embedding")
    patch = kernel.shape[-1]
    cells, positions = token_layout(weights("embeddings.position_embedding.weight"), grid)
    x = graph.op("Reshape", "pixels", np.array([grid, patch, grid, patch * 3]))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, grid * grid, -1]))
    x = graph.op("Cast", graph.op("Gather", x, cells, axis=1), to=TensorProto.FLOAT)
    x = graph.op("Sub", x, np.array(127.5, np.float32))
    x = graph.exact_linear(x, kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1) / 127.5, bias + positions)
    vector = graph.attention_pool(graph.norm(graph.blocks(x), "post_layernorm"))
    return graph.model(helper.make_tensor_value_info("pixels", TensorProto.UINT8, [grid * patch] * 2 + [3]), vector)


def text_graph(weights: Weights, tower: Tower) -> onnx.ModelProto:
    """From padded token ids to vectors, in float32: phrases are few."""
    graph = _Builder(weights, tower, quantize=False)
    positions = weights("embeddings.position_embedding.weight")
    x = graph.op("Add", graph.op("Gather", weights("embeddings.token_embedding.weight"), "tokens"), positions)
    last = graph.op("Gather", graph.blocks(x), np.array([-1]), axis=1)
    vectors = graph.linear(graph.norm(graph.op("Flatten", last), "final_layer_norm"), *graph.layer("head"))
    return graph.model(helper.make_tensor_value_info("tokens", TensorProto.INT64, ["batch", len(positions)]), vectors)


def token_layout(positions: Floats, grid: int) -> tuple[Indices, Floats]:
    """For each token on a grid of another size: the patch that it reads, and its position vector.

    The model keeps a few positions, with vectors many times longer than the rest, as scratch space. Interpolation
    would smear them over their neighbours, so they stay whole, as extra tokens.
    """
    trained = round(len(positions) ** 0.5)
    if grid == trained:
        return np.arange(grid * grid), positions
    lengths = np.linalg.norm(positions, axis=1)
    scratch = (lengths > 3 * np.median(lengths)).reshape(trained, trained)
    rows, columns = distance_transform_edt(scratch, return_distances=False, return_indices=True)
    ordinary = positions.reshape(trained, trained, -1)[rows, columns]
    scratch_rows, scratch_columns = ((np.argwhere(scratch) + 0.5) * grid / trained).astype(np.intp).T
    resized = zoom(ordinary, (grid / trained, grid / trained, 1), mode="nearest").reshape(grid * grid, -1)
    cells = np.concatenate([np.arange(grid * grid), scratch_rows * grid + scratch_columns])
    return cells, np.concatenate([resized, positions[scratch.ravel()]])
