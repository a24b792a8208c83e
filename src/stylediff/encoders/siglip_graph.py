"""Builds ONNX graphs of SigLIP's two towers straight from the checkpoint's tensors."""

from collections.abc import Callable

import numpy as np
import onnx
from onnx import TensorProto, helper
from scipy.ndimage import distance_transform_edt, zoom

from stylediff.base.arrays import Floats, Indices
from stylediff.encoders.checkpoint import Tower
from stylediff.encoders.onnx_graph import CONTRIB, Graph
from stylediff.encoders.quantization import int8_linear, int8_linear_by_token, rotated
from stylediff.encoders.spec import Precision

Weights = Callable[[str], Floats]


class _Builder(Graph):
    def __init__(self, weights: Weights, tower: Tower, precision: Precision) -> None:
        super().__init__()
        self.weights = weights
        self.tower = tower
        self.precision = precision

    def layer(self, name: str) -> tuple[Floats, Floats]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def exact_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear(self, x: str, weight: Floats, bias: Floats, by_token: bool = False) -> str:
        """`by_token` is for inputs that no normalisation has brought to one size."""
        if self.precision == "float32":
            return self.exact_linear(x, weight, bias)
        if self.precision == "int8":
            return int8_linear(self, x, weight, bias)
        return (int8_linear_by_token if by_token else int8_linear)(self, *rotated(self, x, weight), bias)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=self.tower.layer_norm_eps)

    def mlp(self, x: str, norm: str, name: str) -> str:
        hidden = self.op("FastGelu", self.linear(self.norm(x, norm), *self.layer(f"{name}.fc1")), domain=CONTRIB)
        return self.op("Add", x, self.linear(hidden, *self.layer(f"{name}.fc2"), by_token=True))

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

    def tokens(self, grid: int) -> tuple[onnx.ValueInfoProto, str]:
        """The input, which is one image's RGB bytes, and its final tokens: `grid` a side, row by row, then any others.

        One image a call, because dynamic quantisation takes its scale from everything in the call.
        """
        kernel, bias = self.layer("embeddings.patch_embedding")
        patch = kernel.shape[-1]
        cells, positions = token_layout(self.weights("embeddings.position_embedding.weight"), grid)
        x = self.op("Reshape", "pixels", np.array([grid, patch, grid, patch * 3]))
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, grid * grid, -1]))
        x = self.op("Cast", self.op("Gather", x, cells, axis=1), to=TensorProto.FLOAT)
        x = self.op("Sub", x, np.array(127.5, np.float32))
        x = self.exact_linear(x, kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1) / 127.5, bias + positions)
        pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, [grid * patch] * 2 + [3])
        return pixels, self.norm(self.blocks(x), "post_layernorm")

    def attention_pool(self, x: str, windows: Indices | None = None) -> str:
        """One vector for all of the tokens, or for each row of token numbers in `windows`.

        The one query is a constant, so it folds into the keys. Windows share their keys and values.
        """
        heads = self.tower.num_attention_heads
        to_query, to_key, to_value = np.split(self.weights("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self.weights("head.attention.in_proj_bias"), 3)
        width = len(to_query)
        query = (to_query @ self.weights("head.probe").ravel() + query_bias).reshape(heads, -1)
        to_logits = np.einsum("hd,hdw->hw", query, to_key.reshape(heads, -1, width)) / (width / heads) ** 0.5
        logits = self.op("Transpose", self.op("MatMul", x, to_logits.T), perm=[2, 0, 1])  # [heads, 1, tokens]
        to_values = to_value.reshape(heads, -1, width).transpose(0, 2, 1)
        if windows is None:
            pooled = self.op("MatMul", self.op("MatMul", self.op("Softmax", logits), x), to_values)
        else:
            attention = self.op("Softmax", self.op("Gather", logits, windows, axis=2))
            values = self.op("Gather", self.op("MatMul", x, to_values), windows, axis=1)
            pooled = self.op("MatMul", self.op("Transpose", attention, perm=[0, 2, 1, 3]), values)
            pooled = self.op("Transpose", pooled, perm=[1, 0, 2, 3])
        pooled = self.op("Add", self.op("Reshape", pooled, np.array([1, -1, width])), value_bias)
        x = self.mlp(self.exact_linear(pooled, *self.layer("head.attention.out_proj")), "head.layernorm", "head.mlp")
        return self.op("Reshape", x, np.array([-1, width]))


def vision_graph(weights: Weights, tower: Tower, grid: int, precision: Precision) -> onnx.ModelProto:
    """From one image, `grid` patches a side, to its vector."""
    graph = _Builder(weights, tower, precision)
    pixels, tokens = graph.tokens(grid)
    return graph.model(pixels, graph.attention_pool(tokens))


def token_graph(weights: Weights, tower: Tower, grid: int, precision: Precision) -> onnx.ModelProto:
    """The vision tower without its pooling head."""
    graph = _Builder(weights, tower, precision)
    return graph.model(*graph.tokens(grid))


def window_graph(weights: Weights, tower: Tower, windows: Indices, precision: Precision) -> onnx.ModelProto:
    """The pooling head: from tokens to a vector for each row of token numbers in `windows`."""
    graph = _Builder(weights, tower, precision)
    tokens = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "tokens", "width"])
    return graph.model(tokens, graph.attention_pool("tokens", windows))


def text_graph(weights: Weights, tower: Tower) -> onnx.ModelProto:
    """From padded token ids to vectors, in float32: phrases are few."""
    graph = _Builder(weights, tower, "float32")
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
