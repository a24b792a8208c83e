"""StyleSpace as an attribute space, and generate."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from golden_models import golden, restyle_checkpoint, state_dict, write_nvidia_pickle
from PIL import Image

import stylediff
from stylediff.features.words import available_words
from stylediff.scenes import Scene, render
from stylediff.stylegan.files import load_model
from stylediff.tasks.compare import traversals

CHANNEL = 200


@pytest.fixture(scope="module")
def generator_file(tmp_path_factory):
    return write_nvidia_pickle(state_dict(golden("ada_64")[0]), tmp_path_factory.mktemp("nvidia") / "g.pkl")


@pytest.fixture(scope="module")
def restyle_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("restyle") / "narrow.pt"
    torch.save(restyle_checkpoint("psp_irse50_64", narrowing=16, iterations=2), path)
    return path


@pytest.fixture(scope="module")
def model(generator_file):
    return load_model(generator_file)


@pytest.fixture
def styles(model):
    """Full style vectors of two like sets."""
    return model.styles_of_noise(np.random.default_rng(0).normal(size=(600, 512)), [0] * 600, 1).reshape(2, 300, -1)


@pytest.mark.parametrize("rank", ["distinct", "paper"])
def test_a_shifted_channel_comes_first_and_moves_alone(generator_file, model, styles, rank):
    a, b = styles[:, :, model.in_stylespace]
    b[:, CHANNEL] += 1.5 * b[:, CHANNEL].std()
    first = stylediff.compare(a, b, space=f"stylegan:{generator_file}", rank=rank, top=2).findings[0]
    assert first.name.startswith("layer 3, channel 8")
    assert first.more_in == "b"

    rows = traversals.traversal_styles(first, styles[0, :2], model.in_stylespace)
    assert (
        np.flatnonzero((rows != styles[0, :2, None]).any(axis=(0, 1))) == np.flatnonzero(model.in_stylespace)[CHANNEL]
    )
    span = rows[:, [0, -1]][:, :, model.in_stylespace][:, :, CHANNEL]
    np.testing.assert_allclose(span, [np.quantile([a[:, CHANNEL], b[:, CHANNEL]], [0.005, 0.995])] * 2, atol=1e-5)
    shown, expected = (np.stack(frames).astype(int) for frames in (first.traversals[0], model.draw(rows[0])))
    assert np.abs(shown - expected).max() <= 1 < np.abs(shown[0] - shown[-1]).max()


def test_a_components_traversal_maps_back(generator_file, model, styles):
    a, b = styles[:, :, model.in_stylespace]
    planted = np.random.default_rng(1).normal(size=a.shape[1])
    result = stylediff.compare(a, b + planted, space=f"stylegan:{generator_file}", pca=True, top=1)
    assert result.findings[0].name.startswith("component 0")
    [row] = traversals.traversal_styles(result.findings[0], styles[0, :1], model.in_stylespace)
    steps = np.diff(row[:, model.in_stylespace], axis=0)
    assert abs(np.corrcoef(steps[0], planted)[0, 1]) > 0.99
    np.testing.assert_allclose(result.axes.scores(steps)[:, 1:], 0, atol=1e-6)
    assert not np.ptp(row[:, ~model.in_stylespace], axis=0).any()


def test_images_go_through_the_cache_search_and_report(run, restyle_file, day, night, tmp_path):
    space = f"stylegan:{restyle_file}"
    assert run("embed", night, "-o", "night.npz", "--space", space, "--sample", 60).returncode == 0
    done = run("compare", day, "night.npz", "--sample", 60, "--top", 2, "--out", ".")
    report = json.loads((tmp_path / "report.json").read_text())
    assert any(finding["name"].removeprefix("low ").startswith("layer ") for finding in report["findings"])
    assert not report["fit"]["good"]
    assert "does not fit" in done.stdout
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("Generated sequences", "Distances on all 288 axes", "reconstructions below"))
    picks = stylediff.select(day, night, 5, space=space, sample=60, method="endpoint").paths
    assert len({path.endswith("night.png") for path in picks}) == 1


def test_a_model_that_rebuilds_its_images_fits(restyle_file):
    model = load_model(restyle_file).ready()
    styles = model.styles_of_noise(np.random.default_rng(0).normal(size=(4, 32)), [0] * 4, 1)
    fits = [traversals._fit(model, real, styles, None) for real in (model.draw(styles), [render(Scene(0))] * 4)]
    assert [fit.good for fit in fits] == [True, False]


@pytest.mark.real_model
@pytest.mark.parametrize(("order", "name"), [(1, "axis 0: bus"), (-1, "axis 0: less bus")])
def test_a_channel_is_named_by_what_changes_along_it(order, name):
    a, b = np.random.default_rng(0).normal(size=(2, 100, 3))
    diff = stylediff.compare(a, b + np.array([2, 0, 0]))
    rows = tuple(tuple(render(Scene(seed, bus=bus)) for bus in (False, True))[::order] for seed in range(3))
    sets = stylediff.embed(a), stylediff.embed(b)
    words = available_words(None, "")
    assert traversals._named(replace(diff.findings[0], traversals=rows), sets, words).name == name
    unchanging = replace(diff.findings[0], traversals=tuple(row[:1] * 2 for row in rows))
    assert traversals._named(unchanging, sets, words).name == "axis 0"


def test_a_generator_alone_generates_but_cannot_compare(run, generator_file, few, tmp_path):
    assert run("generate", generator_file, "-n", 3, "-o", "out", "--truncation", 0.7, "--seed", 4).returncode == 0
    assert [Image.open(path).size for path in (tmp_path / "out").iterdir()] == [(64, 64)] * 3
    done = run("compare", few, "out", "--space", f"stylegan:{generator_file}")
    assert done.returncode == 2
    assert "no encoder" in done.stderr


def test_seeds_and_both_truncations(generator_file, model, tmp_path):
    def styles(n=20, **options):
        return stylediff.generate(generator_file, n, tmp_path, **options).styles

    plain, average = styles(), styles(truncation=0)
    np.testing.assert_allclose(styles(3), plain[:3], atol=1e-5)
    assert np.abs(styles(seed=1)[:, None] - plain).max(axis=2).min() > 0.1
    np.testing.assert_allclose(styles(truncation=0.5), (plain + average) / 2, atol=1e-5)
    assert not np.allclose(styles(z_limit=0.5), plain, atol=0.01)
    np.testing.assert_allclose(styles(z_limit=9), plain, atol=1e-4)


def test_generate_overwrites_only_its_own_files(generator_file, tmp_path):
    [path] = stylediff.generate(generator_file, 1, tmp_path).paths
    Image.new("RGB", (4, 4)).save(path)
    with pytest.raises(stylediff.StyleDiffError, match="not from stylediff"):
        stylediff.generate(generator_file, 1, tmp_path)


def test_without_torch_the_message_gives_the_install_command(generator_file, few, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(stylediff.StyleDiffError, match=r"pip install '\.\[torch\]'"):
        stylediff.generate(generator_file, 1, tmp_path)
    with pytest.raises(stylediff.StyleDiffError, match="torch extra"):
        stylediff.compare(few, few, space=f"stylegan:{generator_file}")


def test_an_attribute_spread_over_channels_is_also_drawn_with_them(generator_file, model, styles):
    a, b = styles[:, :, model.in_stylespace]
    first = stylediff.compare(a, b + 3 * (a[0] - a[1]), space=f"stylegan:{generator_file}", top=1).findings[0]
    alone, together = (
        np.abs(np.subtract(rows[0][0], rows[0][-1], dtype=int)).mean()
        for rows in (first.traversals, first.traversals_together)
    )
    assert together > 3 * alone
