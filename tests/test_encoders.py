import os
import shutil
import subprocess
import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.base.arrays import unit_rows
from stylediff.data.readers import read_table
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.checkpoint import PUBLISHED_DIGEST, Checkpoint
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip import SiglipEncoder, SiglipTextEncoder
from stylediff.encoders.siglip_graph import token_layout, vision_graph
from stylediff.encoders.spec import EncoderSpec, parse_spec
from stylediff.features.vocabulary import SHIPPED_VECTORS, encode_phrases, read_phrases
from stylediff.scenes import render, sample_scenes

# One that is installed and does not import is a failure.
torch, transformers = (import_module(name) if find_spec(name) else None for name in ("torch", "transformers"))
needs_torch = pytest.mark.skipif(not (torch and transformers), reason="needs the torch extra")

PICTURES = [render(scene) for scene in sample_scenes(6, 0, night=0.4)]


@pytest.fixture(params=["tiny", pytest.param("published", marks=pytest.mark.real_model)])
def folder(tiny_model, published_model):
    if published_model:
        for name in "config.json", "tokenizer.json":
            Checkpoint().file(name)
    return published_model or tiny_model


@needs_torch
def test_towers_match_transformers(folder):
    checkpoint, oracle = Checkpoint(folder), transformers.SiglipModel.from_pretrained(folder).eval()
    tower = checkpoint.tower("vision")
    pixels = np.stack([picture.resize((tower.image_size,) * 2, Image.Resampling.BICUBIC) for picture in PICTURES])
    with torch.inference_mode():
        expected = oracle.vision_model(torch.tensor(pixels).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output.numpy()
    graph = vision_graph(partial(checkpoint.tensor, "vision"), tower, tower.image_size // tower.patch_size, "float32")
    session = open_session(graph.SerializeToString(), threads=0)
    np.testing.assert_allclose([session.run(None, {"pixels": image})[0][0] for image in pixels], expected, atol=1e-3)

    quantised = stylediff.embed(PICTURES, model=folder, detail="full").vectors
    assert (quantised * unit_rows(expected)).sum(axis=1).min() > 0.99

    texts = ["a wet road at night", "dog"]
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="</s>")
    tokens = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt")["input_ids"]
    with torch.inference_mode():
        expected = unit_rows(oracle.text_model(tokens).pooler_output.numpy())
    np.testing.assert_allclose(SiglipTextEncoder(checkpoint).encode(texts), expected, atol=1e-4)


def test_a_vector_depends_on_neither_batch_nor_threads(folder, forget_vectors):
    results = []
    for threads, pictures in (1, PICTURES[:1]), (4, PICTURES), (2, PICTURES[:3]):
        forget_vectors()
        results.append(stylediff.embed(pictures, model=folder, threads=threads).vectors[0].tobytes())
    assert len(set(results)) == 1


@needs_torch
@pytest.mark.parametrize("detail", ["fast", "full"])
def test_half_precision_agrees_with_the_cpu_path(folder, detail):
    encoder = SiglipEncoder(Checkpoint(folder), detail, "float16")
    half = encoder.run(list(map(encoder.prepare, PICTURES[:2])))
    usual = stylediff.embed(PICTURES[:2], model=folder, detail=detail).vectors
    assert 0.95 < (half * usual).sum(axis=1).min() < 1 - 1e-6


@needs_torch
@pytest.mark.parametrize("detail", ["fast", "full"])
def test_half_precision_is_kept_apart(tiny_model, detail):
    encoder = SiglipEncoder(Checkpoint(tiny_model), detail, "float16")
    [half] = embed_tables([read_table(PICTURES[:2])], encoder, EmbedOptions())
    usual = stylediff.embed(PICTURES[:2], detail=detail)
    with pytest.raises(stylediff.StyleDiffError, match="same kind of device"):
        stylediff.compare(half, usual)
    assert stylediff.compare(half, PICTURES[:2]).b.encoder == half.encoder


def test_scratch_positions_stay_whole_and_out_of_the_grid():
    positions = np.ones((49, 4), np.float32)
    positions[13] = 50
    cells, resized = token_layout(positions, 5)
    assert cells.tolist() == [*range(25), 9]
    np.testing.assert_allclose(resized[:, 0], [*[1] * 25, 50], rtol=1e-5)


def test_shipped_vectors_cover_the_vocabulary():
    topics = read_phrases()
    with np.load(SHIPPED_VECTORS) as stored:
        assert dict(zip(stored["phrases"].tolist(), stored["topics"].tolist(), strict=True)) == topics
    assert len(topics) >= 2000
    assert all(phrase == phrase.lower().strip() != "" for phrase in topics)


@pytest.mark.real_model
def test_shipped_vectors_are_the_published_models(published_model):
    assert Checkpoint(published_model).digest == PUBLISHED_DIGEST
    with np.load(SHIPPED_VECTORS) as stored:
        fresh = encode_phrases(SiglipTextEncoder(Checkpoint()), stored["phrases"][::300].tolist())
        np.testing.assert_allclose(stored["vectors"][::300], fresh, atol=1e-3)


def test_a_damaged_model_is_named(tiny_model, tmp_path):
    damaged = shutil.copytree(tiny_model, tmp_path / "damaged")
    os.truncate(damaged / "model.safetensors", 1000)
    with pytest.raises(stylediff.StyleDiffError, match="damaged"):
        stylediff.embed(PICTURES, model=damaged)


@needs_torch
def test_hub_space_gives_a_resnets_pooled_features(tmp_path):
    torch.manual_seed(0)
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    model = transformers.ResNetForImageClassification(config).eval()
    model.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"image_processor_type": "ConvNextImageProcessor", "size": 32}')
    with torch.inference_mode():
        inputs = transformers.AutoImageProcessor.from_pretrained(tmp_path)(PICTURES, return_tensors="pt")
        expected = model.resnet(**inputs).pooler_output.flatten(1).numpy()
    np.testing.assert_allclose(stylediff.embed(PICTURES, space=f"hf:{tmp_path}").vectors, expected, atol=1e-5)


@needs_torch
def test_hub_space_never_uses_a_pooler_that_the_checkpoint_lacks(tmp_path):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    model = transformers.ViTForImageClassification(transformers.ViTConfig(**sizes, image_size=32)).eval()
    model.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"image_processor_type": "ViTImageProcessor", "size": 32}')
    with torch.inference_mode():
        inputs = transformers.AutoImageProcessor.from_pretrained(tmp_path)(PICTURES, return_tensors="pt")
        expected = model.vit(**inputs).last_hidden_state[:, 0].numpy()
    np.testing.assert_allclose(stylediff.embed(PICTURES, space=f"hf:{tmp_path}").vectors, expected, atol=1e-5)


@needs_torch
def test_hub_space_takes_an_image_text_model(tiny_model):
    hub = stylediff.embed(PICTURES, space=f"hf:{tiny_model}").vectors
    assert (unit_rows(hub) * stylediff.embed(PICTURES, detail="full").vectors).sum(axis=1).min() > 0.99


def test_the_core_runs_without_torch_and_with_telemetry_off(day, night, empty_cache):
    script = f"""
import os, sys
sys.modules["torch"] = sys.modules["transformers"] = None
import stylediff
assert "onnxruntime" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
assert stylediff.compare({str(day)!r}, {str(night)!r}).verdict == "differs"
stylediff.embed({str(day)!r}, space="hf:any/model")
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert done.stderr.strip().endswith("pip install '.[torch]'")


def test_one_parser_serves_space_and_features(few):
    by_space = {stylediff.embed(few, space=name).encoder for name in ("words", "siglip")}
    assert by_space == {stylediff.statistics(few, features=name).encoder for name in ("words", "siglip")}
    assert len(by_space) == 1
    assert parse_spec("inception:64:clean-fid", layer=192) == EncoderSpec("inception", layer=192, resize="clean-fid")
    assert parse_spec("dinov2-small") == parse_spec("dinov2:small") == EncoderSpec("dinov2", size="small")
    assert parse_spec("hf:C:/models", weights="siglip") == EncoderSpec("hf", "C:/models")


@pytest.mark.parametrize("text", ["pixels", "hf", "stylegan:", "words:x", "inception:5", "inception::x", "dinov2:x"])
def test_an_unknown_encoder_is_refused(text):
    with pytest.raises(stylediff.StyleDiffError, match=r"Unknown .* Choose"):
        parse_spec(text)
