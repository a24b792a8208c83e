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
from stylediff.stats.herding import herd
from stylediff.tasks.select import auto
from stylediff.tasks.select.coverage import coverage
from stylediff.tasks.select.pool import priority_sample
from stylediff.tasks.select.request import METHODS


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


def test_a_large_set_is_sampled_unless_it_is_cached_or_its_extremes_matter(day, night, encoded, monkeypatch, capsys):
    monkeypatch.setattr("stylediff.api.large_set.SEARCH_LIMIT", 50)
    monkeypatch.setattr("stylediff.api.large_set._IMAGES_PER_PICK", 10)
    result = stylediff.select(day, night, 5)
    assert (len(encoded), result.real.paths) == (170, stylediff.embed(night, sample=50).paths)
    assert "sample=120 embeds them all" in capsys.readouterr().err
    assert result.notes[0] == "The picks and every figure are from a random 50 of the 120 real images."
    assert [str(sorted(night.iterdir())[index]) for index in result.indices] == result.paths
    assert stylediff.select(day, night, 3).paths == result.paths[:3]
    second = stylediff.select(day, night, 1, picked=result)
    assert len(second.real) == 60 and second.paths[0] not in result.paths
    assert len(stylediff.select(day, night, 5, method="endpoint").real) == 120
    assert len(stylediff.select(day, night, 5).real) == 120


def test_coverage_on_a_sample_is_that_of_its_source():
    rng = np.random.default_rng(0)
    dev, real, picks = rng.normal(3, 1, (50, 200)), rng.normal(size=(20_000, 200)), np.arange(100)
    alone, half, few = (coverage(dev, real[:1000], picks, size).picks[-1] for size in (None, 2000, 20_000))
    assert few == pytest.approx(coverage(dev, real, picks).picks[-1], abs=0.05)
    assert few < half < alone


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
    assert real[result.indices, 4].max() < 0 and real[result.indices, 4].mean() < -1.5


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


def test_the_first_picks_are_those_of_a_smaller_budget():
    dev, real, _ = with_gaps(count=300)
    assert stylediff.select(dev, real, 40).indices[:15] == stylediff.select(dev, real, 15).indices


def test_a_gap_of_style_is_covered_kind_by_kind():
    rng = np.random.default_rng(0)
    centres, kinds = rng.normal(0, 1.5, (10, 30)), rng.integers(10, size=(2, 400))
    dev, real = centres[kinds] + rng.normal(size=(2, 400, 30))
    result = stylediff.select(dev, real + rng.normal(0, 2, 30), 12)
    assert len(set(kinds[1, result.indices])) == 10
    covered = result.coverage
    assert (covered.k[0], covered.k[-1], covered.picks[0], covered.random[0]) == (0, 12, 0, 0)
    assert covered.picks[-1] > 1.5 * covered.random[-1]


def test_a_uniform_clip_gets_its_part():
    rng = np.random.default_rng(0)
    walks = [(130, 0.02), (100, 0.1), (50, 0.1), (20, 0.05), (200, 0.1)]
    *clips, dev = (rng.normal(size=40) + rng.normal(0, step, (frames, 40)).cumsum(axis=0) for frames, step in walks)
    result = stylediff.select(dev, np.vstack(clips), 40)
    sizes = np.array(list(map(len, clips)))
    assert (np.bincount(np.repeat(range(4), sizes)[result.indices]) >= 40 * sizes / sizes.sum() / 2).all()
    assert not any("near-duplicates" in note for note in result.notes)


def test_darkness_that_the_encoder_misses_is_served(day):
    images = stylediff.embed(day)
    dev, real = images.take(range(60)), images.take(range(60, 120))
    real.properties["brightness"][:25] /= 8
    result = stylediff.select(dev, real, 10)
    assert sum(index < 25 for index in result.indices) >= 7
    assert result.gaps[0].finding.kind == "file"


def test_a_later_round_goes_on_from_the_earlier_ones(tmp_path):
    dev, real, kinds = with_gaps(count=400)
    first = stylediff.select(dev, real, 20, finding="axis 3", out=tmp_path)
    for picked in first, [tmp_path / "selection.csv"], real[first.indices]:
        second = stylediff.select(dev, real, 20, picked=picked)
        assert set(kinds[second.indices]) == {1, 2}
        assert len(second.dev) == 400
    with pytest.raises(StyleDiffError, match="only 380 real images are not picked yet"):
        stylediff.select(dev, real, 390, picked=first)


def test_rounds_of_files(day, night, tmp_path):
    first = stylediff.select(day, night, 6, out=tmp_path)
    for real, picked in (night, tmp_path / "selection.csv"), (stylediff.embed(night), first.paths):
        assert set(stylediff.select(day, real, 6, picked=picked).paths).isdisjoint(first.paths)


def test_weights_favour_images_and_zero_rules_them_out(day, few, tmp_path):
    dev, real, kinds = with_gaps(count=400)
    weights = np.where(kinds == 1, 0, np.where(kinds == 3, 10, 1))
    picked = Counter(kinds[stylediff.select(dev, real, 20, weight_by=weights).indices])
    assert picked[1] == 0 and picked[3] > picked[2]
    with pytest.raises(StyleDiffError, match="0 or more"):
        stylediff.select(dev, real, 20, weight_by=weights - 1)
    paths = sorted(few.iterdir())
    rows = (f"{path},{loss}" for path, loss in zip([few / "gone.png", *paths], [9, 0, 0, 5, 0], strict=True))
    (tmp_path / "real.csv").write_text("\n".join(["file,Loss", *rows]))
    dev = stylediff.embed(day).take(range(60, 120))
    assert stylediff.select(dev, tmp_path / "real.csv", 1, weight_by="Loss").paths == [str(paths[2])]


def test_a_large_set_is_served_in_stages(monkeypatch):
    monkeypatch.setattr(auto, "POOL_SIZE", 200)
    dev, real, kinds = with_gaps()
    picked = kinds[list(set(stylediff.select(dev, real, 70).indices))]
    assert len(picked) == 70
    assert np.bincount(picked)[1:] == pytest.approx([40, 20, 10], abs=7)


def test_herding_is_the_plain_greedy_choice():
    rng = np.random.default_rng(0)
    kernel, covered, mass = rng.random((60, 40), np.float32), rng.random(60) / 2, rng.random(60)
    order = herd(kernel, covered, mass, lambda _: np.ones(40))
    for _ in range(8):
        best = (mass @ np.maximum(kernel, covered[:, None])).argmax()
        assert next(order) == best
        covered = np.maximum(covered, kernel[:, best])


def test_a_priority_sample_estimates_counts_without_bias():
    rng, priorities = np.random.default_rng(0), np.repeat([0, 1, 5, 500], [100, 700, 195, 5])
    draws = (priority_sample(priorities, 100, rng) for _ in range(300))
    counts = np.mean([np.bincount(priorities[rows], mass, 501)[[0, 1, 5, 500]] for rows, mass in draws], axis=0)
    assert counts == pytest.approx([0, 700, 195, 5], rel=0.03)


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
