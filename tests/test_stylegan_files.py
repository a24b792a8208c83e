"""The networks against the reference implementations' outputs, loaded from files in the published layouts."""

import argparse
import json
import os
import pickle

import numpy as np
import pytest
import torch
from golden_models import golden, restyle_checkpoint, state_dict, write_nvidia_pickle
from PIL import Image
from safetensors.torch import save_file

import stylediff
from stylediff import StyleDiffError
from stylediff.stylegan.files import load_model
from stylediff.stylegan.generator import Generator, GeneratorShape


def assert_close(tensor, expected):
    np.testing.assert_allclose(tensor.cpu(), expected, atol=1e-4, rtol=0)


def saved(content, path, **options):
    torch.save(content, path, **options)
    return path


@pytest.fixture(scope="module")
def nvidia_tensors():
    return state_dict(golden("ada_64")[0])


@pytest.mark.parametrize(
    "case",
    [
        "e4e_irse50_64",
        "psp_resnet34_256",
        *(
            pytest.param(case, marks=pytest.mark.heavy)
            for case in ("psp_irse50_64", "e4e_resnet34_cars_512", "psp_irse50_1024")
        ),
    ],
)
def test_restyle_matches_the_reference(case, tmp_path):
    expected = golden(case)[1]
    model = load_model(saved(restyle_checkpoint(case), tmp_path / "model.pt")).ready()
    target = model.tensor(expected["input_u8"]).permute(2, 0, 1)[None] / 127.5 - 1
    assert_close(model.average_view[0, :, ::8, ::8], expected["avg_image_sub"])
    with torch.inference_mode():
        assert_close(
            model.encoder.features(torch.cat([target, model.average_view], 1))[0, ::16], expected["features_sub"]
        )
        latents = torch.cat(list(model.refine(target)))
        assert_close(latents, expected["latents"])
        styles = model.generator.to_styles(latents[2:])
        assert_close(styles[0], expected["style_all"])
        [[image]] = model.synthesise(styles)
        if "image" in expected:
            assert_close(image, expected["image"])
        else:
            assert_close(image[:, :64, -64:], expected["image_corner"])
            assert_close(model.view(latents[2:])[0], expected["image_pooled"])
    vectors = stylediff.embed(
        [Image.fromarray(expected["input_u8"])], space=f"stylegan:{tmp_path / 'model.pt'}"
    ).vectors
    assert_close(torch.tensor(vectors[0]), expected["style_conv"])
    (tmp_path / "model.pt").unlink()


def test_rosinality_generator_matches_the_reference(tmp_path):
    manifest, expected = golden("generator_64_cm1")
    trained = {"g_ema": state_dict(manifest, "decoder."), "args": argparse.Namespace(size=64)}
    generator = load_model(saved(trained, tmp_path / "g.pt", _use_new_zipfile_serialization=False)).generator
    w = generator.to_w(torch.tensor(expected["z"]))
    styles = generator.to_styles(w)
    assert_close(w, expected["w"])
    assert_close(styles, expected["style_all"])
    assert_close(styles[:, generator.in_stylespace()], expected["style_conv"])
    assert_close(generator(styles), expected["image"])
    assert_close(generator(styles[:1]), expected["image"][:1])
    styles[:, generator.in_stylespace().nonzero()[1543]] += 10
    assert_close(generator(styles), expected["image_edited"])
    torch.manual_seed(1)
    assert (generator.w_average - generator.to_w(torch.randn(5000, 512)).mean(0)).abs().max() < 0.1


def test_nvidia_generator_matches_the_reference_also_after_conversion(nvidia_tensors, tmp_path):
    expected = golden("ada_64")[1]
    for protocol in 3, 4:
        write_nvidia_pickle(nvidia_tensors, tmp_path / f"{protocol}.pkl", protocol, conv_clamp=256, activation="lrelu")
    stylediff.convert(tmp_path / "3.pkl", tmp_path / "own")
    for name in "3.pkl", "4.pkl", "own":
        generator = load_model(tmp_path / name).generator
        styles = generator.to_styles(torch.tensor(expected["wplus"]))
        assert generator.shape.clamp == 256
        assert_close(generator.to_w(torch.tensor(expected["z"])), expected["w"])
        assert_close(styles, expected["style_all"])
        assert_close(styles[:, generator.in_stylespace()], expected["style_conv"])
        assert_close(generator(styles), expected["image"])


def test_the_clamp_bounds_each_layer(nvidia_tensors, tmp_path):
    generator = load_model(write_nvidia_pickle(nvidia_tensors, tmp_path / "g.pkl", conv_clamp=0.01)).generator
    assert 0.01 < generator(generator.to_styles(generator.w_average[None])).abs().max() <= 5 * 0.01 + 1e-6


def test_a_generator_without_noise_draws_as_with_noise_of_no_strength(nvidia_tensors, tmp_path):
    silent = {key: tensor * ("noise" not in key) for key, tensor in nvidia_tensors.items()}
    without = {key: tensor for key, tensor in nvidia_tensors.items() if "noise" not in key}
    files = write_nvidia_pickle(silent, tmp_path / "a"), write_nvidia_pickle(without, tmp_path / "b", use_noise=False)
    assert_close(*(made(made.to_styles(made.w_average[None])) for made in (load_model(f).generator for f in files)))


@pytest.mark.parametrize("part", ["mapping.fc1", "synthesis.b16.conv0"])
def test_another_activation_is_refused_by_name(nvidia_tensors, tmp_path, part):
    with pytest.raises(StyleDiffError, match=f"{part}.activation is 'relu', and only 'lrelu'"):
        load_model(write_nvidia_pickle(nvidia_tensors, tmp_path / "g.pkl", only_in=part, activation="relu"))


@pytest.mark.parametrize("taps", [[1, 2, 1], [1, 1, 1, 1]])
def test_another_filter_is_refused_by_name(nvidia_tensors, tmp_path, taps):
    kernel = torch.tensor(np.outer(taps, taps) / sum(taps) ** 2, dtype=torch.float32)
    nvidia = write_nvidia_pickle(nvidia_tensors | {"synthesis.b8.resample_filter": kernel}, tmp_path / "g.pkl")
    rosinality = state_dict(golden("generator_64_cm1")[0], "decoder.", 16) | {"convs.0.conv.blur.kernel": 4 * kernel}
    for path, name in (nvidia, "b8.resample_filter"), (saved(rosinality, tmp_path / "g.pt"), "blur.kernel"):
        with pytest.raises(StyleDiffError, match=rf"{name} is not the filter \[1, 3, 3, 1\]"):
            load_model(path)


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_stylegan3_is_refused_as_such(tmp_path, protocol):
    tensors = {"synthesis.input.freqs": torch.zeros(8, 2), "synthesis.L0_36_8.weight": torch.zeros(8, 8, 3, 3)}
    with pytest.raises(StyleDiffError, match="It is a StyleGAN3 generator"):
        load_model(write_nvidia_pickle(tensors, tmp_path / "g.pkl", protocol, size=np.array([36, 36])))


def test_a_conditional_generator_uses_its_class(nvidia_tensors, tmp_path):
    torch.manual_seed(0)
    extra = {
        "embed.weight": torch.randn(512, 10),
        "embed.bias": torch.zeros(512),
        "fc0.weight": 100 * torch.randn(512, 1024),
    }
    tensors = nvidia_tensors | {f"mapping.{key}": tensor for key, tensor in extra.items()}
    model = load_model(write_nvidia_pickle(tensors, tmp_path / "g.pkl", c_dim=10))
    first, again, other = model.styles_of_noise(np.ones((3, 512)), [3, 3, 4], psi=1)
    assert np.allclose(first, again, atol=1e-5)
    assert not np.allclose(first, other, atol=0.01)


def test_the_ffhq_layout_has_the_papers_channels():
    with torch.device("meta"):
        channels = Generator(GeneratorShape((512,) * 5 + (256, 128, 64, 32))).channels()
    assert (len(channels), channels.index((6, 501)), channels.index((15, 45))) == (6048, 2549, 5165)


def test_our_format_keeps_the_encoder(tmp_path):
    checkpoint = restyle_checkpoint("e4e_resnet34_cars_512", narrowing=16, iterations=2)
    checkpoint["latent_avg"] = checkpoint["latent_avg"][0]
    checkpoint["state_dict"]["encoder.unused.weight"] = torch.zeros(1)
    with pytest.warns(UserWarning, match="unused.weight"):
        published = load_model(saved(checkpoint, tmp_path / "cars.pt")).ready()
        stylediff.convert(tmp_path / "cars.pt", tmp_path / "cars.safetensors")
    own, picture = load_model(tmp_path / "cars.safetensors").ready(), [Image.radial_gradient("L").convert("RGB")]
    np.testing.assert_allclose(own.encode(picture), published.encode(picture), atol=1e-6)
    assert own.draw(own.encode(picture))[0].size == (512, 384)


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


class LoadsBytes:
    def __init__(self, content):
        self.content = content

    def __reduce__(self):
        return torch.storage._load_from_bytes, (self.content,)


def test_a_pickle_that_names_anything_else_is_refused_unrun(tmp_path):
    content = {"G_ema": MakesFolder(tmp_path / "ran")}
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps(content))
    saved(content, tmp_path / "zip.pt")
    old = saved(content, tmp_path / "old.pt", _use_new_zipfile_serialization=False)
    (tmp_path / "nested.pkl").write_bytes(pickle.dumps({"G_ema": LoadsBytes(old.read_bytes())}))
    for name in "plain.pkl", "zip.pt", "old.pt", "nested.pkl":
        with pytest.raises(StyleDiffError, match=r"mkdir.*not allowed"):
            load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_bad_files_are_named(nvidia_tensors, tmp_path):
    def restyle(change):
        checkpoint = restyle_checkpoint("psp_irse50_64", narrowing=16)
        change(checkpoint)
        return saved(checkpoint, tmp_path / "changed.pt")

    def refused(path, message):
        with pytest.raises(StyleDiffError, match=message):
            load_model(path)

    for key in "decoder.convs.3.conv.modulation.bias", "encoder.body.7.res_layer.4.running_var":
        refused(restyle(lambda checkpoint, key=key: checkpoint["state_dict"].pop(key)), key)
    refused(restyle(lambda checkpoint: checkpoint.pop("opts")), "lacks the entry 'opts'")
    refused(restyle(lambda checkpoint: checkpoint["opts"].update(encoder_type="GradualStyleEncoder")), "supported")
    refused(saved({"fc.weight": torch.zeros(1)}, tmp_path / "other.pt"), "not a ReStyle")
    refused(write_nvidia_pickle(nvidia_tensors, tmp_path / "resnet.pkl", architecture="resnet"), "'skip'")
    (tmp_path / "page.pt").write_text("<html>Quota exceeded")
    refused(tmp_path / "page.pt", "neither a torch file nor a pickle")
    (tmp_path / "tf.pkl").write_bytes(b"\x80\x03cdnnlib.tflib.network\nNetwork\n.")
    refused(tmp_path / "tf.pkl", "TensorFlow")
    save_file({"x": torch.zeros(1)}, tmp_path / "newer", {"stylediff": json.dumps({"version": 99})})
    refused(tmp_path / "newer", "Upgrade")
    stylediff.convert(write_nvidia_pickle(nvidia_tensors, tmp_path / "g.pkl"), tmp_path / "own")
    for path in tmp_path / "g.pkl", tmp_path / "own", restyle(lambda _: None):
        os.truncate(path, path.stat().st_size // 2)
        refused(path, "truncated")
