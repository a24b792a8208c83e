"""The scores on features, against the reference tools' values and closed forms."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import base_array
from PIL import Image
from scipy.spatial.distance import cdist

import stylediff
from stylediff import StyleDiffError
from stylediff.stats import kid, prdc
from stylediff.stats.inception_score import inception_score

GOLDEN = json.loads((Path(__file__).parent / "golden/metrics.json").read_text())
A, B = base_array("A", [300, 16]), 0.3 + 1.2 * base_array("B", [200, 16])


def near(value):
    return pytest.approx(value, abs=1e-5)


def test_the_reference_values():
    result, three = stylediff.metrics(A, B), stylediff.metrics(A, B, k=3)
    assert result.frechet_distance == stylediff.frechet_distance(A, B) == near(GOLDEN["fid"])
    assert stylediff.frechet_distance(A[:10], B[:8]) == near(GOLDEN["fid_rank_deficient"])
    assert stylediff.metrics(A[:200], B).kid.value == near(GOLDEN["kid_full"])
    assert {name: getattr(result, name) for name in GOLDEN["prdc_k5"]} == near(GOLDEN["prdc_k5"])
    assert {"precision": three.precision, "recall": three.recall} == near(GOLDEN["pr_k3"])
    assert inception_score(2 * base_array("logits", [205, 12])) == near(tuple(GOLDEN["inception_score"].values()))
    assert (result.fid, result.inception_score, result.features.distance) == (None, None, "FD")


@pytest.mark.parametrize(("n", "m", "width"), [(2, 2, 50), (20, 300, 64), (65, 64, 64), (500, 400, 30)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_distance_of_singular_and_offset_sets(n, m, width, dtype):
    rng = np.random.default_rng(n)
    x, y = ((rng.normal(size=(count, width)) * np.geomspace(1, 1e-3, width) + 100).astype(dtype) for count in (n, m))
    x[:, :5], y[:, 3:9] = 7, 1
    first, second = ((side - side.mean(0, np.float64)) / (len(side) - 1) ** 0.5 for side in (x, y))
    gap = x.mean(0, np.float64) - y.mean(0, np.float64)
    exact = gap @ gap + (first**2).sum() + (second**2).sum() - 2 * np.linalg.norm(first @ second.T, "nuc")
    assert stylediff.frechet_distance(x, y) == pytest.approx(exact, abs=1e-6)
    assert 0 <= stylediff.frechet_distance(y, y) < 1e-6
    assert stylediff.frechet_distance(np.ones_like(x), np.zeros_like(y)) == width


def test_constant_and_identical_sets_give_finite_scores():
    json.dumps(stylediff.metrics(np.ones((40, 3)), np.ones((40, 3))).to_dict(), allow_nan=False)
    wide = np.random.default_rng(0).normal(5, size=(300, 200)).astype(np.float32)
    same = stylediff.metrics(wide, wide.copy())
    assert (same.precision, same.recall, same.density, same.coverage) == pytest.approx((1, 1, 1, 1), abs=0.002)


def test_tiles_give_what_all_pairs_give(monkeypatch):
    whole = stylediff.metrics(A, B).kid
    monkeypatch.setattr(prdc, "_ROWS_PER_TILE", 37)
    monkeypatch.setattr(kid, "_ROWS_PER_TILE", 37)
    across, (real, made) = cdist(A, B), (np.sort(cdist(side, side))[:, 4] for side in (A, B))
    inside, result = across < real[:, None], prdc.overlap(A + 1e4, B + 1e4, 4)
    assert (result.precision, result.coverage) == (inside.any(0).mean(), inside.any(1).mean())
    assert (result.recall, result.density) == near(((across < made).any(1).mean(), inside.sum() / 4 / len(B)))
    assert vars(stylediff.metrics(A, B).kid) == pytest.approx(vars(whole))


def test_kid_has_no_bias_and_an_honest_error(monkeypatch):
    monkeypatch.setattr(kid, "_ROWS_PER_PART", 60)
    rng = np.random.default_rng(0)
    results = [kid.kernel_distance(*rng.normal(size=(2, 100, 8))) for _ in range(200)]
    values, errors = np.transpose([(value, influence.error) for value, influence in results])
    assert abs(values.mean()) < 3 * values.std() / 200**0.5
    assert 0.8 < errors.mean() / values.std() < 2


@pytest.mark.parametrize(("count", "width", "scale"), [(200, 4, 1), (200, 4, 1.5), (150, 50, 1), (150, 50, 1.3)])
def test_the_interval_covers_the_true_distance(count, width, scale):
    rng, true = np.random.default_rng(0), width * (scale - 1) ** 2
    draws = (rng.normal(size=(2, count, width)) for _ in range(40))
    results = [stylediff.metrics(x, scale * y, only="noise") for x, y in draws]
    assert np.mean([result.noise.low <= true <= result.noise.high for result in results]) >= 0.9
    plain, limit, floor = np.mean([[r.frechet_distance, r.noise.limit, r.noise.floor] for r in results], axis=0)
    assert abs(limit - true) < abs(plain - true)
    assert scale > 1 or floor == pytest.approx(plain, rel=0.15)


def test_the_least_covered_are_the_dropped_mode():
    real, made = np.random.default_rng(0).normal(size=(2, 400, 6))
    real[:30] += 6
    result = stylediff.metrics(real, made)
    assert all(example.row < 30 for example in result.least_covered)


def test_accumulators_merge_to_the_distance_of_all_their_batches():
    workers = [stylediff.Accumulator() for _ in range(3)]
    many = np.tile(A, (10, 1)) + 1e6
    for number, batch in enumerate(np.array_split(many, 77)):
        workers[number % 2].update(batch)
    merged = stylediff.Accumulator().merge(*map(pickle.loads, map(pickle.dumps, workers)))
    assert len(merged) == 3000
    assert len(pickle.dumps(merged)) < 5000
    assert stylediff.metrics(merged, B + 1e6).frechet_distance == near(stylediff.frechet_distance(many, B + 1e6))
    with pytest.raises(StyleDiffError, match="width 16, not your own of width 2"):
        merged.update(np.ones((1, 2)))


def test_an_accumulator_takes_pixels_in_any_usual_form(few):
    pixels = np.stack([Image.open(path) for path in sorted(few.iterdir())])
    expected = stylediff.statistics(few, features="siglip")
    for batch, value_range in (pixels, (0, 1)), (pixels.transpose(0, 3, 1, 2) / 127.5 - 1, (-1, 1)):
        gathered = stylediff.Accumulator("siglip", value_range=value_range).update(batch).statistics()
        assert np.array_equal(gathered.mean, expected.mean)
        assert gathered.encoder == expected.encoder
    with pytest.raises(StyleDiffError, match="value_range"):
        stylediff.Accumulator("siglip").update(pixels / 1.0)


def test_statistics_files_go_both_ways(tmp_path):
    stylediff.statistics(A, out=tmp_path / "ours.npz")
    with np.load(tmp_path / "ours.npz") as stored:
        np.testing.assert_allclose(stored["sigma"], np.cov(A.T))
        np.testing.assert_allclose(stored["mu"], A.mean(axis=0))
    np.savez_compressed(tmp_path / "theirs.npz", mu=B.mean(axis=0), sigma=np.cov(B.T))
    result = stylediff.metrics(tmp_path / "ours.npz", tmp_path / "theirs.npz", out=tmp_path)
    assert result.frechet_distance == near(GOLDEN["fid"])
    assert (result.kid, result.precision, result.noise) == (None, None, None)
    assert [result.to_dict()[side]["images"] for side in ("real", "generated")] == [300, None]
    assert "assumed" in result.notes[0]
    with pytest.raises(StyleDiffError, match="did not write it"):
        stylediff.statistics(A, out=tmp_path / "theirs.npz")


@pytest.mark.parametrize(
    ("sigma", "message"),
    [(np.ones(2), "needs numbers"), ([[1, 5], [0, 1]], "not a covariance"), (np.eye(2) * np.nan, "NaN")],
)
def test_bad_statistics_are_named(tmp_path, sigma, message):
    np.savez(tmp_path / "bad.npz", mu=np.zeros(2), sigma=sigma)
    with pytest.raises(StyleDiffError, match=message):
        stylediff.metrics(tmp_path / "bad.npz", A[:, :2])


def test_small_sets_and_unlike_files_are_pointed_out(few, tmp_path):
    for path in few.iterdir():
        Image.open(path).resize((64, 64)).save(tmp_path / f"{path.stem}.jpg")
    notes = " ".join(stylediff.metrics(few, f"{tmp_path}/*.jpg", features="siglip").notes)
    assert all(part in notes for part in ("too small", "k = 5", "0% of the real images are JPEG", "128 x 72 px"))


@pytest.mark.real_model
def test_the_command_names_what_is_dropped(run, day, more_day, night, tmp_path):
    done = run("metrics", night, day, "--features", "siglip")
    report = json.loads((tmp_path / "stylediff-report/metrics.json").read_text())
    first = report["findings"][0]
    without_night = stylediff.metrics(more_day, day, features="siglip").frechet_distance
    assert (first["name"], first["effect"], report["fid"]) == ("night", "drops", None)
    assert first["share_of_distance"] == pytest.approx(1 - without_night / report["frechet_distance"], abs=0.1)
    assert np.mean([path.endswith("night.png") for path in report["least_covered"]]) > 0.8
    assert "drops night" in done.stdout
    plain = json.loads(run("metrics", night, day, "--features", "siglip", "--json").stdout)
    assert plain == report | {"findings": [], "summary": plain["summary"]}


def test_without_torch_the_error_names_the_features_that_work(few, empty_cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(StyleDiffError, match=r"torch extra.*features='siglip'"):
        stylediff.metrics(few, few)
