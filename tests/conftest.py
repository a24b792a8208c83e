import gc
import io
import json
import os
import socket
import string
import subprocess
import sys
import zlib
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest
from safetensors.numpy import save_file

from stylediff.base.files import cache_folder
from stylediff.data import storage
from stylediff.encoders.checkpoint import HUB_ID, REVISION, Checkpoint
from stylediff.encoders.siglip import SiglipEncoder
from stylediff.scenes import render, sample_scenes

# The core's tests run without the extras.
NEEDS = {
    "torch": ["test_style*.py", "test_train*.py", "test_inception.py"],
    "distributed": ["test_cluster.py"],
    "moto": ["test_remote.py"],
    "av": ["test_video.py", "test_dicom.py", "test_wide.py"],
    "pandas": ["test_tables.py"],
    "pillow_heif": ["test_images.py"],
}
collect_ignore_glob = [name for package, names in NEEDS.items() if not find_spec(package) for name in names]

# These take longest, so they start first and the workers end together.
SLOW_GROUPS = ["real_model", "test_training", "test_stylegan_files", "test_stylespace", "test_inception", "test_faults"]

WIDTH, HIDDEN, LAYERS = 32, 64, 2
TOKENS = ["<pad>", "</s>", "<unk>", " ", *string.ascii_lowercase]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share a worker, and so do all that need the published model, since each worker has a cache."""

    def group(item):
        return "real_model" if item.get_closest_marker("real_model") else item.path.stem

    if config.pluginmanager.hasplugin("xdist"):
        items.sort(key=lambda item: [*SLOW_GROUPS, group(item)].index(group(item)))
        for item in items:
            item.add_marker(pytest.mark.xdist_group(group(item)))


def pytest_collection_finish():
    # Otherwise each full collection of garbage walks all of torch, transformers and the other oracles.
    gc.freeze()


def write_tiny_model(folder, seed=0):
    """A seeded SigLIP in the published layout. It tells pictures apart, but its words mean nothing."""
    rng = np.random.default_rng(seed)
    tensors = {"logit_scale": np.ones(1), "logit_bias": np.zeros(1)}

    def linear(name, outputs, *inputs, joiner="."):
        tensors[f"{name}{joiner}weight"] = rng.normal(0, np.prod(inputs) ** -0.5, (outputs, *inputs))
        tensors[f"{name}{joiner}bias"] = rng.normal(0, 0.1, outputs)

    def norm(name):
        tensors[f"{name}.weight"], tensors[f"{name}.bias"] = rng.normal(1, 0.1, WIDTH), rng.normal(0, 0.1, WIDTH)

    def mlp(name):
        linear(f"{name}.mlp.fc1", HIDDEN, WIDTH)
        linear(f"{name}.mlp.fc2", WIDTH, HIDDEN)

    for tower, positions in ("vision_model", 49), ("text_model", 64):
        tensors[f"{tower}.embeddings.position_embedding.weight"] = rng.normal(0, 0.5, (positions, WIDTH))
        for layer in (f"{tower}.encoder.layers.{index}" for index in range(LAYERS)):
            for part in "q", "k", "v", "out":
                linear(f"{layer}.self_attn.{part}_proj", WIDTH, WIDTH)
            norm(f"{layer}.layer_norm1")
            norm(f"{layer}.layer_norm2")
            mlp(layer)
    linear("vision_model.embeddings.patch_embedding", WIDTH, 3, 8, 8)
    linear("vision_model.head.attention.in_proj", 3 * WIDTH, WIDTH, joiner="_")
    linear("vision_model.head.attention.out_proj", WIDTH, WIDTH)
    linear("text_model.head", WIDTH, WIDTH)
    mlp("vision_model.head")
    for name in "vision_model.post_layernorm", "vision_model.head.layernorm", "text_model.final_layer_norm":
        norm(name)
    tensors["vision_model.head.probe"] = rng.normal(size=(1, 1, WIDTH))
    tensors["text_model.embeddings.token_embedding.weight"] = rng.normal(size=(len(TOKENS), WIDTH))

    folder.mkdir(exist_ok=True)
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "intermediate_size": HIDDEN, "num_hidden_layers": LAYERS, "num_attention_heads": 4}
    config = {
        "model_type": "siglip",
        "vision_config": {**sizes, "image_size": 56, "patch_size": 8},
        "text_config": {**sizes, "vocab_size": len(TOKENS)},
    }
    (folder / "config.json").write_text(json.dumps(config))
    preprocessing = {"image_processor_type": "SiglipImageProcessor", "size": {"height": 56, "width": 56}}
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    ending = {
        "type": "TemplateProcessing",
        "single": [first, {"SpecialToken": {"id": "</s>", "type_id": 0}}],
        "pair": [first, second],
        "special_tokens": {"</s>": {"id": "</s>", "ids": [1], "tokens": ["</s>"]}},
    }
    vocabulary = {token: index for index, token in enumerate(TOKENS)}
    model = {"type": "BPE", "unk_token": "<unk>", "vocab": vocabulary, "merges": []}
    tokenizer = {"version": "1.0", "added_tokens": [], "post_processor": ending, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def base_array(name, shape):
    """The golden outputs' source of numbers: uniform, with mean 0 and variance 1."""
    return (2 * np.random.default_rng(zlib.crc32(name.encode())).random(shape) - 1) * 3**0.5


def encoded_as(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def likeness(first, second):
    """1 for pictures that differ only by a stretch of tones."""
    first, second = (np.ravel(each.convert("RGB") if hasattr(each, "convert") else each) for each in (first, second))
    return np.corrcoef(first, second)[0, 1]


def write_scenes(folder, count, seed, size=(128, 72), **chances):
    """Each file's name holds its time of day."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, scene in enumerate(sample_scenes(count, seed, **chances)):
        render(scene, size).save(folder / f"{index:03}-{scene.time}.png")
    return folder


@pytest.fixture(scope="session", autouse=True)
def tiny_model(tmp_path_factory):
    """Every test gets this model and a cache apart from the user's."""
    folder = write_tiny_model(tmp_path_factory.mktemp("model"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLEDIFF_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("STYLEDIFF_MODEL", str(folder))
        patch.setenv("STYLEDIFF_DEVICE", "cpu")
        yield folder


@cache
def published_model_is_out_of_reach():
    """Asked of the Hub's own client, so that no fault of stylediff can turn a failure into a skip."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if isinstance(try_to_load_from_cache(HUB_ID, "model.safetensors", revision=REVISION), str):
        return False
    try:
        get_hf_file_metadata(hf_hub_url(HUB_ID, "config.json"), timeout=20)
    except Exception:  # The Hub client lets its HTTP library's errors through.
        return True
    return False


@pytest.fixture(autouse=True)
def published_model(request, monkeypatch):
    if not request.node.get_closest_marker("real_model"):
        return None
    if published_model_is_out_of_reach():
        pytest.skip(f"{HUB_ID} is not on this machine, and the Hub does not answer")
    monkeypatch.delenv("STYLEDIFF_MODEL")
    return Checkpoint().file("model.safetensors").parent


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEDIFF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def forget_vectors(tmp_path_factory, monkeypatch):
    """Moves on to a new cache, which keeps only the converted models."""
    usual = cache_folder()

    def forget():
        monkeypatch.setenv("STYLEDIFF_CACHE", str(tmp_path_factory.mktemp("cache")))
        cache_folder().mkdir()
        for name in "models", "digests":
            (usual / name).mkdir(parents=True, exist_ok=True)
            (cache_folder() / name).symlink_to(usual / name)

    return forget


@pytest.fixture
def encoded(monkeypatch, empty_cache):
    """The images that reach the model."""
    images, run = [], SiglipEncoder.run
    monkeypatch.setattr(SiglipEncoder, "run", lambda self, batch: images.extend(batch) or run(self, batch))
    monkeypatch.setattr(storage, "_SETTLED_AFTER_SECONDS", 0)
    return images


@pytest.fixture
def closed_port():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield not_listening.getsockname()[1]


@pytest.fixture(scope="session")
def day(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("day"), 120, 1, night=0.03)


@pytest.fixture(scope="session")
def more_day(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("more_day"), 120, 2, night=0.03)


@pytest.fixture(scope="session")
def night(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("night"), 120, 3, night=0.55)


@pytest.fixture(scope="session")
def plain_days():
    return [render(scene) for scene in sample_scenes(60, 11, night=0, dusk=0, bus=0)]


@pytest.fixture
def few(tmp_path):
    return write_scenes(tmp_path / "few", 4, 4)


@pytest.fixture
def run(tmp_path):
    """Runs the command in a scratch folder, as a user would."""

    def run_command(*arguments, **environment):
        command = [sys.executable, "-m", "stylediff", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | environment)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run_command
