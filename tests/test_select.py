import csv
import io
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.embedding import sample
from stylediff.tasks.select.cover import METHODS


def with_gaps(seed=0, count=1000):
    """Real rows of kind 1, 2 and 3 are what the development set lacks, in shares of 24%, 12% and 6%."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(4, count, p=[0.58, 0.24, 0.12, 0.06])
    real = rng.normal(size=(count, 30))
    real[np.arange(count), kinds] += 6 * (kinds > 0)
    return rng.normal(size=(count, 30)), real, kinds


def test_the_budget_is_shared_by_size_of_gap():
    dev, real, kinds = with_gaps()
    result = stylediff.select(dev, real, 70)
    assert [Counter(kinds[result.indices])[kind] for kind in (1, 2, 3)] == pytest.approx([40, 20, 10], abs=4)
    assert all(pick.gap == f"axis {kinds[pick.index]}" for pick in result.picks)
    assert set(kinds[result.indices[:7]]) == {1, 2, 3}
    assert result.distance.after < result.distance.after_random < result.distance.before
    grown = np.vstack([dev, real[result.indices]])
    assert result.distance.after == pytest.approx(stylediff.wasserstein(grown, real)[1:4].sum())


def test_indices_of_an_embedding_are_its_rows(day, night):
    real = stylediff.embed([night / "gone.png", *night.iterdir()])
    result = stylediff.select(day, real, 5)
    assert [real.paths[index] for index in result.indices] == result.paths


def test_one_finding_can_be_asked_for():
    dev, real, kinds = with_gaps()
    assert set(kinds[stylediff.select(dev, real, 20, finding="Axis 3").indices]) == {3}
    with pytest.raises(StyleDiffError, match="axis 1, axis 2, axis 3"):
        stylediff.select(dev, real, 20, finding="zebra")


def test_what_the_development_set_overdoes_is_picked_from_the_other_end():
    dev, real = np.random.default_rng(0).normal(size=(2, 400, 10))
    dev[:, 4] += 1
    result = stylediff.select(dev, real, 10)
    assert {pick.gap for pick in result.picks} == {"less axis 4"}
    assert real[result.indices, 4].max() < -1


@pytest.mark.parametrize("search_limit", [10_000, 500])
def test_no_pick_repeats_another_or_the_development_set(search_limit, monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_LIMIT", search_limit)
    dev, originals, kinds = with_gaps(count=300)
    known = np.argsort(-originals[:, 1])[:10]
    real = np.repeat(originals, 10, axis=0) + np.random.default_rng(1).normal(0, 0.1, (3000, 30))
    picked = {index // 10 for index in stylediff.select(np.vstack([dev, originals[known]]), real, 50).indices}
    assert len(picked) == 50
    assert picked.isdisjoint(known)
    assert (kinds[list(picked)] > 0).mean() > 0.9


def test_stray_vectors_do_not_draw_picks():
    dev, real, _ = with_gaps()
    real[:20] = np.random.default_rng(1).normal(0, 8, (20, 30))
    assert sum(index < 20 for index in stylediff.select(dev, real, 100).indices) <= 2


def test_blank_and_noise_images_are_set_aside_and_indices_count_skipped_entries(day, night):
    noise = [Image.fromarray(pixels) for pixels in np.random.default_rng(0).integers(0, 256, (6, 72, 128, 3), np.uint8)]
    real = [night / "gone.png", *noise, Image.new("RGB", (128, 72)), *sorted(night.iterdir())]
    result = stylediff.select(day, real, 15)
    assert [str(real[index]) for index in result.indices] == result.paths
    assert sum("night" in path.rsplit("-")[-1] for path in result.paths) >= 12
    assert "set aside: 7" in result.notes[0]
    assert set(stylediff.select(day, real, 127).indices[-7:]) == set(range(1, 8))


@pytest.mark.real_model
def test_a_phrase_can_be_asked_for_even_junk(day, night):
    noise = [Image.fromarray(pixels) for pixels in np.random.default_rng(0).integers(0, 256, (3, 72, 128, 3), np.uint8)]
    real = [*noise, *night.iterdir()]
    assert stylediff.select(day, real, 1, finding="tv static").indices[0] < 3
    assert all(path.endswith("night.png") for path in stylediff.select(day, real, 10).paths)


def test_with_no_difference_it_says_so_and_follows_its_estimate():
    dev, real = np.random.default_rng(0).normal(size=(2, 100, 4))
    real[:, 2] += 0.35
    result = stylediff.select(dev, real, 10)
    assert result.verdict == "same"
    assert "No significant difference" in result.notes[0]
    assert real[result.indices, 2].mean() > 1


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_take_the_whole_set(method):
    dev, real, _ = with_gaps(count=40)
    real[20:] = real[:20]
    assert sorted(stylediff.select(dev, real, 40, method=method).indices) == list(range(40))


@pytest.mark.parametrize("k", [0, -1, 5])
def test_k_out_of_range(few, k):
    with pytest.raises(StyleDiffError, match="between 1 and the real set's 4"):
        stylediff.select(few, few, k)


def test_copying_overwrites_nothing(few, day, tmp_path):
    sources = sorted(day.iterdir())[:3]
    for index, path in enumerate(sources):
        (tmp_path / "real" / str(index)).mkdir(parents=True)
        shutil.copy(path, tmp_path / "real" / str(index) / "same.png")
    (tmp_path / "picked").mkdir()
    (tmp_path / "picked/same.png").write_bytes(b"the user's")
    for _ in range(2):
        stylediff.select(few, tmp_path / "real", 3, copy_to=tmp_path / "picked")
        contents = sorted(path.read_bytes() for path in (tmp_path / "picked").iterdir())
        assert contents == sorted([b"the user's", *(path.read_bytes() for path in sources)])


def test_the_csv_is_a_source_and_holds_no_formula(few, day, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = stylediff.select(day, few.rename("=cmd").name, 2, out="out")
    assert [row["file"] for row in csv.DictReader(io.StringIO(result.to_csv()))] == [
        f"./{path}" for path in result.paths
    ]
    assert len(stylediff.embed("out/selection.csv")) == 2
