"""Files written by version 0.2.0 open whole. released/README.md says how they were made."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import write_scenes

import stylediff
from stylediff.data.readers import read_table
from stylediff.embedding.load import embed_opened
from stylediff.embedding.run import EmbedOptions
from stylediff.encoders.spec import EncoderSpec

RELEASED = Path(__file__).parent / "released"
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the torch extra")

# Each `encoder` record, as key, space, detail and model; and the name that `metrics` gives its features.
RECORDS = [
    (("siglip-2c63cb7d1f2e95ba-160px-int8", "words", "fast", None), "siglip"),
    (("siglip-2c63cb7d1f2e95ba-224px-float16", "words", "full", None), "siglip"),
    (("inception-6726825d0af5f729-2048-pytorch-fid", "inception:2048:pytorch-fid", None, None), "inception"),
    (("inception-2d711642b726b044-64-clean-fid", "inception:64:clean-fid", None, "/data/inception.pth"), "inception"),
    (("dinov2-d2013db57e947c89", "dinov2:small", None, None), "dinov2:small"),
    (("dinov2-85f129cc681998b8", "dinov2", None, "/data/dino"), "dinov2"),
    (("hf-d2013db57e947c89", "hf:facebook/dinov2-small", None, None), "hf:facebook/dinov2-small"),
    (
        ("stylegan-a7d87c09ea5ea286", "stylegan:/data/training/model.safetensors", None, None),
        "stylegan:/data/training/model.safetensors",
    ),
]


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = write_scenes(tmp_path_factory.mktemp("scenes"), 30, 5, night=0.03)
    (folder / "empty.png").touch()
    rows = [f"{name},{index % 3}" for index, name in enumerate(sorted(os.listdir(folder)))]
    (folder / "labels.csv").write_text("\n".join(["file,camera", *rows]))
    return folder / "labels.csv"


def test_a_vector_file(scenes, night):
    stored, fresh = stylediff.embed(RELEASED / "vectors.npz"), stylediff.embed(scenes)
    assert stored.paths == [f"/data/scenes/{os.path.basename(path)}" for path in fresh.paths]
    assert [(entry.path, entry.reason) for entry in stored.skipped] == [("/data/scenes/empty.png", "empty file")]
    assert stored.columns["camera"].cells.tolist() == ["0", "1", "2"] * 10
    assert stored.properties["width"].tolist() == [128] * 30
    _, matched = embed_opened([stored, read_table(scenes)], EncoderSpec(), EmbedOptions())
    assert (stored.vectors * matched.vectors).sum(axis=1).min() > 0.999
    assert stylediff.compare(RELEASED / "vectors.npz", night).verdict == "differs"


def test_a_statistics_file(scenes, night):
    same, other = (stylediff.metrics(RELEASED / "statistics.npz", images) for images in (scenes, night))
    assert (same.real.count, same.features.name) == (30, "siglip")
    assert same.frechet_distance < 0.01 * other.frechet_distance


@pytest.mark.parametrize(("record", "name"), RECORDS)
def test_every_encoder_keeps_its_key(tmp_path, record, name):
    about = {"version": 1, "encoder": dict(zip(["key", "space", "detail", "model"], record, strict=True))}
    np.savez(tmp_path / "old.npz", vectors=np.eye(4), stylediff=json.dumps(about).encode())
    stylediff.embed(tmp_path / "old.npz", out=tmp_path / "new.npz")
    features = stylediff.metrics(tmp_path / "old.npz", tmp_path / "new.npz", only="fid").features
    assert (features.encoder, features.name) == (record[0], name)


@needs_torch
def test_a_stylegan_model(scenes, night, tmp_path):
    model = RELEASED / "training/model.safetensors"
    result = stylediff.compare(scenes, night, space=f"stylegan:{model}", rank="paper", top=1, sample=20)
    assert result.findings[0].traversals
    assert len(stylediff.generate(model, 2, tmp_path).paths) == 2


@needs_torch
def test_a_training_folder_resumes(scenes, tmp_path):
    from safetensors.torch import save_file

    from stylediff.training.perceptual import ResnetStages

    save_file(ResnetStages().state_dict(), weights := tmp_path / "resnet.safetensors")
    folder = shutil.copytree(RELEASED / "training", tmp_path / "training")
    trained = stylediff.train(scenes, out=folder, steps=9, perceptual=weights)
    assert [entry["steps"] for entry in trained.history] == [6, 8, 9]
