"""The networks behind FID and FD-DINOv2."""

import hashlib
import json
import multiprocessing
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
import transformers
from golden_models import golden, state_dict, write_nvidia_pickle
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.base.torch_extra import exact_inference
from stylediff.encoders import inception_weights
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.inception_resize import RESIZES
from stylediff.encoders.inception_torch import TorchInception

MANIFEST, ARRAYS = golden("inception")
PICTURES = [Image.fromarray(ARRAYS[f"{size}_input_u8"]) for size in ("small", "large")]


def expected(name):
    return np.stack([ARRAYS[f"{size}_{name}"].ravel() for size in ("small", "large")])


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    torch.save(state_dict(MANIFEST), path := tmp_path_factory.mktemp("inception") / "seeded.pth")
    return path


@pytest.fixture
def served(weights, monkeypatch, empty_cache):
    """The seeded weights stand in for the published ones. Yields the requests."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=weights.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(inception_weights, "URL", f"http://127.0.0.1:{server.server_port}/{weights.name}")
        monkeypatch.setattr(inception_weights, "SHA256", hashlib.sha256(weights.read_bytes()).hexdigest())
        yield requests
        server.shutdown()


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        *((f"{layer}", f"pytorchfid_{layer}") for layer in (64, 192, 768, 2048)),
        (":torch-fidelity", "tf_2048"),
        (":clean-fid", "clean_2048"),
    ],
)
def test_features_match_the_reference_tools(weights, settings, name):
    vectors = stylediff.embed(PICTURES, space=f"inception:{settings}", model=weights).vectors
    np.testing.assert_allclose(vectors, expected(name), atol=1e-4, rtol=0)


def test_the_logits_and_the_gpu_network_match_too(weights):
    network = TorchInception(inception_weights.read_weights(weights), 2048, "cpu")
    features = network(np.stack(list(map(RESIZES["torch-fidelity"], PICTURES))))
    np.testing.assert_allclose(features, expected("tf_2048"), atol=1e-4, rtol=0)
    logits = features @ InceptionEncoder(weights).classifier().T
    np.testing.assert_allclose(logits, expected("tf_logits_unbiased"), atol=1e-4, rtol=0)


def test_only_the_published_weights_give_a_fid(run, weights, day, night):
    result = json.loads(run("metrics", day, night, "--weights", weights, "--sample", 20, "--json").stdout)
    assert result["fid"] is None and result["frechet_distance"] > 0 and result["inception_score"] >= 1
    assert [result["features"][key] for key in ("width", "resize", "precision")] == [2048, "pytorch-fid", "float32"]
    assert "not a FID" in result["notes"][0]
    assert stylediff.metrics(day, night, weights=weights, layer=64, sample=20).inception_score is None


def test_the_download_is_checked_kept_and_healed(served, few):
    result = stylediff.metrics(few, PICTURES, layer=64)
    assert result.fid == result.frechet_distance > 0
    stored = inception_weights.published_weights()
    assert len(served) == 1
    stored.write_bytes(stored.read_bytes()[:1000])
    assert stylediff.metrics(few, PICTURES, layer=192).features.distance == "FID-192"
    assert len(served) == 2


def test_a_wrong_download_is_not_kept(served, few, monkeypatch, empty_cache):
    monkeypatch.setattr(inception_weights, "SHA256", "0" * 64)
    with pytest.raises(StyleDiffError, match="wrong hash"):
        stylediff.metrics(few, few)
    assert not list(empty_cache.rglob("*.pth"))


def test_without_a_network_the_error_gives_the_ways_out(few, monkeypatch, empty_cache, closed_port):
    monkeypatch.setattr(inception_weights, "URL", f"http://127.0.0.1:{closed_port}/weights.pth")
    with pytest.raises(StyleDiffError, match=r"weights='FILE', or use features='siglip', dinov2"):
        stylediff.metrics(few, few)


def test_statistics_carry_their_convention(weights, few, tmp_path):
    ours = stylediff.statistics(few, weights=weights, layer=64, resize="clean-fid", out=tmp_path / "ours.npz")
    direct = stylediff.metrics(few, PICTURES, weights=weights, layer=64, resize="clean-fid").frechet_distance
    np.savez(tmp_path / "x_clean_train_64.npz", mu=ours.mean, sigma=ours.covariance)
    for name in "ours.npz", "x_clean_train_64.npz":
        result = stylediff.metrics(tmp_path / name, PICTURES, weights=weights)
        assert result.frechet_distance == pytest.approx(direct, rel=1e-5)
    assert "assumed to hold inception features with the clean-fid resize" in result.notes[0]
    for options in {"resize": "pytorch-fid"}, {"layer": 192}, {"features": "siglip"}:
        with pytest.raises(StyleDiffError, match="Make both with the same"):
            stylediff.metrics(tmp_path / "ours.npz", PICTURES, **options)
    np.savez(tmp_path / "theirs.npz", mu=np.zeros(2048), sigma=np.eye(2048))
    assert stylediff.metrics(*[tmp_path / "theirs.npz"] * 2).fid == 0


@pytest.mark.parametrize(
    ("mode", "resize"),
    [("clean", "clean-fid"), ("legacy_pytorch", "pytorch-fid"), ("legacy_tensorflow", "torch-fidelity")],
)
def test_each_mode_of_clean_fid_gets_its_resize(weights, tmp_path, mode, resize):
    own = {name: stylediff.statistics(PICTURES, weights=weights, layer=64, resize=name) for name in RESIZES}
    (tmp_path / "my_clean_stats").mkdir()
    theirs = tmp_path / "my_clean_stats" / f"ffhq_{mode}_trainval_256.npz"
    np.savez(theirs, mu=own[resize].mean, sigma=own[resize].covariance)
    result = stylediff.metrics(theirs, PICTURES, weights=weights, only="fid")
    assert result.features.resize == resize
    for name, stored in own.items():
        other = stylediff.metrics(theirs, stored, only="fid")
        assert (result.frechet_distance == pytest.approx(other.frechet_distance, abs=1e-8)) == (name == resize)
        assert any(f"name suggests the {resize}" in note for note in other.notes) == (
            resize not in {name, "pytorch-fid"}
        )


def test_other_weights_are_refused(few, tmp_path):
    torch.save({"fc.weight": torch.zeros(1000, 2048)}, tmp_path / "torchvision.pth")
    (tmp_path / "page.pth").write_text("<html>")
    for name, message in ("torchvision.pth", "1000 classes"), ("page.pth", "damaged"), ("none.pth", "no file"):
        with pytest.raises(StyleDiffError, match=message):
            stylediff.metrics(few, few, weights=tmp_path / name)


def test_an_accumulator_takes_tensors_from_a_graph(weights):
    batch = torch.tensor(np.stack([PICTURES[0], PICTURES[0].rotate(9)])).permute(0, 3, 1, 2).div(255).requires_grad_()
    gathered = stylediff.Accumulator(weights=weights, layer=64).update(batch).statistics()
    assert stylediff.metrics(gathered, [PICTURES[0], PICTURES[0].rotate(9)]).frechet_distance < 1e-9
    assert len(stylediff.Accumulator().update(torch.ones(3, 4, dtype=torch.bfloat16))) == 3


PRECISION_SETTINGS = {
    "none": lambda: None,
    "ieee": lambda: setattr(torch.backends, "fp32_precision", "ieee"),
    "tf32": lambda: setattr(torch.backends, "fp32_precision", "tf32"),
    "convolutions": lambda: setattr(torch.backends.cudnn.conv, "fp32_precision", "tf32"),
    "high": lambda: torch.set_float32_matmul_precision("high"),
    "medium": lambda: torch.set_float32_matmul_precision("medium"),
    "autocast": lambda: torch.set_autocast_enabled("cpu", True),
}


def precision_around_inference(setting):
    def switches():
        owners = backends.cuda.matmul, backends.cudnn.conv, backends.mkldnn.matmul, backends.mkldnn.conv
        return [owner.fp32_precision for owner in owners], torch.is_autocast_enabled("cpu")

    backends = torch.backends
    PRECISION_SETTINGS[setting]()
    before = switches()
    with exact_inference():
        within = switches(), backends.cuda.matmul.allow_tf32
    return before, within, switches()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("setting", PRECISION_SETTINGS)
def test_inference_is_exact_and_puts_the_programs_settings_back(setting):
    # In a process of its own, since torch has no way back to its defaults.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        before, within, after = pool.apply(precision_around_inference, [setting])
    assert within == ((["ieee"] * 4, False), False)
    assert after == before


@pytest.fixture(scope="module")
def dinov2(tmp_path_factory):
    """Like the published ones, it has positions for 37 x 37 patches."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 14, "image_size": 518}
    model = transformers.Dinov2Model(transformers.Dinov2Config(**sizes, initializer_range=0.2))
    torch.nn.init.normal_(model.embeddings.position_embeddings, std=5)
    model.save_pretrained(folder := tmp_path_factory.mktemp("dinov2"))
    (folder / "preprocessor_config.json").write_text('{"image_processor_type": "BitImageProcessor"}')
    return folder


def class_tokens(name, offset):
    """Patch i reads the stored positions at (i + 1/2) 37 / (16 + offset) - 1/2."""
    convention = {"size": {"height": 224, "width": 224}, "do_center_crop": False, "resample": Image.Resampling.BICUBIC}
    convention |= {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
    inputs = transformers.AutoImageProcessor.from_pretrained(name, **convention)(PICTURES, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(name).requires_grad_(False)
    first, stored = model.embeddings.position_embeddings[0].split([1, 37 * 37])
    places = 2 * (torch.arange(16) + 0.5) / (16 + offset) - 1
    grid = torch.stack(torch.meshgrid(places, places, indexing="xy"), -1)[None]
    read = torch.nn.functional.grid_sample(stored.T.reshape(1, -1, 37, 37), grid, "bicubic", "border", False)
    model.embeddings.interpolate_pos_encoding = lambda *_: torch.cat([first, read[0].flatten(1).T])[None]
    return model(**inputs).last_hidden_state[:, 0].numpy()


@pytest.mark.parametrize("published", [False, pytest.param(True, marks=pytest.mark.real_model)])
def test_dinov2_follows_its_convention(dinov2, published):
    name, weights = ("facebook/dinov2-small", None) if published else (dinov2, dinov2)
    embedded = stylediff.embed(PICTURES, space="dinov2:small", model=weights)
    np.testing.assert_allclose(embedded.vectors, class_tokens(name, 0.1), atol=2e-4)
    assert stylediff.metrics(embedded, embedded).features.distance == "FD-DINOv2"


def test_dinov2_files_without_the_offset_meet_only_their_own_kind(dinov2, tmp_path):
    new = stylediff.embed(PICTURES, space="dinov2", model=dinov2, out=tmp_path / "new.npz")
    key, old = f"dinov2-{new.encoder.digest}", class_tokens(dinov2, 0)
    assert np.abs(old - new.vectors).max() > 0.002
    about = json.dumps({"version": 1, "count": 2, "encoder": {"key": key, "space": "dinov2", "model": str(dinov2)}})
    np.savez(tmp_path / "vectors.npz", vectors=old, stylediff=about.encode())
    np.savez(tmp_path / "statistics.npz", mu=old.mean(0), sigma=np.cov(old.T), stylediff=about.encode())
    for stored in tmp_path / "vectors.npz", tmp_path / "statistics.npz":
        result = stylediff.metrics(stored, PICTURES, features="dinov2", only="fid")
        assert result.features.encoder == key and result.frechet_distance < 1e-5
        assert "from stylediff 0.2.0, whose DINOv2 differed" in result.notes[0]
        with pytest.raises(StyleDiffError, match=f"{key}-offset0.1.*one version of stylediff"):
            stylediff.metrics(stored, tmp_path / "new.npz")
    result = stylediff.metrics(tmp_path / "new.npz", PICTURES, only="fid")
    assert result.frechet_distance < 1e-5 and not any("0.2.0" in note for note in result.notes)


def test_truncation_trades_diversity_for_fidelity(run, tmp_path):
    generator = write_nvidia_pickle(state_dict(golden("ada_64")[0]), tmp_path / "g.pkl")
    for path in stylediff.generate(generator, 80, tmp_path / "real", seed=9).paths:
        Image.open(path).resize((128, 128), Image.Resampling.NEAREST).save(path)
    (tmp_path / "real/empty.png").touch()
    done = run("sweep", "real", generator, "--features", "siglip", "--psi", "1,0.2", "--json")
    assert "resolutions differ" not in done.stdout and "real/empty.png: empty file" in done.stderr
    narrow, full = json.loads(done.stdout)["levels"]
    assert narrow["density"] > full["density"]
    assert narrow["recall"] < full["recall"] - 0.3
    assert narrow["frechet_distance"] > full["frechet_distance"]
    assert (tmp_path / "stylediff-report/sweep.html").read_text().count("<circle") == 4
