"""The 8-bit conversion stays near float32, and files of the earlier conversion are still matched."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from onnx import TensorProto, helper
from safetensors.numpy import load_file, save_file

import stylediff
from stylediff.data.readers import read_table
from stylediff.embedding.load import embed_opened
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders import quantization
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.choose import load_encoder, text_encoder
from stylediff.encoders.onnx_graph import Graph
from stylediff.encoders.quantization import int8_linear, int8_linear_by_token, rotated
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip import SiglipEncoder
from stylediff.encoders.siglip2 import SIGLIP2_CALIBRATION, SIGLIP2_ID
from stylediff.encoders.spec import EncoderSpec
from stylediff.scenes import render, sample_scenes


def worst_error(layer, x, weight):
    """Of any token, as a part of its exact output's length."""
    graph = Graph()
    output = layer(graph, weight, np.zeros(len(weight), np.float32))
    model = graph.model(helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape), output)
    [result] = open_session(model.SerializeToString(), threads=1).run(None, {"x": x})
    return (np.linalg.norm(result - x @ weight.T, axis=2) / np.linalg.norm(x @ weight.T, axis=2)).max()


def plain(graph, weight, bias):
    return int8_linear(graph, "x", weight, bias)


def steady(graph, weight, bias):
    return int8_linear_by_token(graph, *rotated(graph, "x", weight), bias)


@pytest.mark.parametrize("outlier", ["channel", "token"])
def test_an_outlier_does_not_drown_the_rest(outlier):
    rng = np.random.default_rng(0)
    x, weight = rng.normal(size=(1, 20, 96)).astype(np.float32), rng.normal(size=(40, 96)).astype(np.float32)
    if outlier == "channel":
        x[..., 7], weight[:, 7] = 60 * np.sign(x[..., 7]), 0
    else:
        x[:, 3] *= 1000
    assert worst_error(steady, x, weight) < 0.6 * worst_error(plain, x, weight)


def test_the_largest_products_do_not_saturate():
    assert worst_error(plain, np.ones((1, 4, 256), np.float32), np.ones((32, 256), np.float32)) < 1e-5


def test_a_conversion_that_is_off_is_refused_and_not_kept(few, empty_cache, monkeypatch):
    monkeypatch.setattr(quantization, "WEIGHT_LIMIT", 1)
    with pytest.raises(stylediff.StyleDiffError, match="too far from its own"):
        stylediff.embed(few)
    assert not list(empty_cache.rglob("*.onnx"))


def test_a_model_that_gives_no_numbers_is_refused(few, tiny_model, tmp_path):
    broken = shutil.copytree(tiny_model, tmp_path / "broken")
    tensors = load_file(broken / "model.safetensors")
    tensors["vision_model.head.mlp.fc2.bias"][0] = np.nan
    save_file(tensors, broken / "model.safetensors")
    with pytest.raises(stylediff.StyleDiffError, match="too far from its own"):
        stylediff.embed(few, model=broken)


def test_fresh_images_follow_the_conversion_of_stored_vectors(few, tiny_model):
    [earlier] = embed_tables([read_table(few)], SiglipEncoder(Checkpoint(tiny_model), "fast", "int8"), EmbedOptions())
    usual = stylediff.embed(few)
    assert usual.encoder == replace(earlier.encoder, precision="int8r") and usual.encoder.key != earlier.encoder.key
    _, fresh = embed_opened([earlier, read_table(few)], EncoderSpec(), EmbedOptions())
    assert np.array_equal(fresh.vectors, earlier.vectors)
    with pytest.raises(stylediff.StyleDiffError, match="was made by the encoder"):
        stylediff.compare(earlier, usual)


@pytest.mark.real_model
@pytest.mark.heavy
def test_siglip_2_is_found_by_name_and_reads_another_language():
    request = EncoderSpec(weights=SIGLIP2_ID)
    encoder = load_encoder(request)
    text = text_encoder(request, encoder.spec)
    pictures = [encoder.prepare(render(sample_scenes(1, 0, night=night, dusk=0)[0])) for night in (0, 1)]
    matches = encoder.run(pictures) @ text.encode(["Eine Straße am Tag", "Eine Straße bei Nacht"]).T
    assert np.trace(matches) > np.trace(matches[::-1])
    assert text.calibration == SIGLIP2_CALIBRATION


@pytest.mark.real_model
def test_one_level_in_a_few_pixels_hardly_moves_a_vector():
    encoder, rng = load_encoder(EncoderSpec()), np.random.default_rng(0)
    pictures = np.stack([encoder.prepare(render(scene)) for scene in sample_scenes(4, 0, night=0.4)])
    changed = pictures ^ (rng.random(pictures.shape) < 0.001)
    assert (encoder.run(pictures) * encoder.run(changed)).sum(axis=1).min() >= 0.995
