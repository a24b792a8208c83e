"""Standard errors of the distance, and the ranking of several generated sets."""

import json

import numpy as np
import pytest

import stylediff
from stylediff.stats.frechet import Gaussian
from stylediff.stats.influence import frechet_influence


def draw(rng, count, width=12):
    return rng.standard_t(8, (count, width)) * np.geomspace(1, 0.1, width)


def test_an_influence_is_the_change_from_leaving_an_image_out():
    rng = np.random.default_rng(0)
    x, y = draw(rng, 300, 4), 0.5 + draw(rng, 200, 4) @ rng.normal(size=(4, 4))
    influence = frechet_influence(Gaussian.of_features(x), Gaussian.of_features(y), x, y)
    without_x = np.array([stylediff.frechet_distance(np.delete(x, row, 0), y) for row in range(len(x))])
    without_y = np.array([stylediff.frechet_distance(x, np.delete(y, row, 0)) for row in range(len(y))])
    for own, without in (influence.real, without_x), (influence.generated, without_y):
        assert np.linalg.norm(without.mean() - without - own) < 0.05 * np.linalg.norm(own)


@pytest.mark.parametrize(("count", "width"), [(150, 6), (40, 60)])
def test_the_error_is_the_spread_of_repeated_runs(count, width):
    rng, distances, errors = np.random.default_rng(0), [], []
    for _ in range(100):
        x, y = draw(rng, count, width), 0.2 + 1.3 * draw(rng, count, width)
        distances.append(stylediff.frechet_distance(x, y))
        errors.append(frechet_influence(Gaussian.of_features(x), Gaussian.of_features(y), x, y).error)
    assert 0.85 < np.mean(errors) / np.std(distances) < 1.3


@pytest.mark.parametrize("only", ["fid", "kid"])
def test_pairing_finds_a_gap_that_the_real_sample_would_hide(only):
    rng = np.random.default_rng(1)
    result = stylediff.metrics(draw(rng, 40), 0.55 + draw(rng, 2000), 0.5 + draw(rng, 2000), only=only)
    [gap] = result.differences
    assert (result.by, result.order, gap.better, gap.worse, gap.significant) == (only, (1, 0), 1, 0, True)
    assert gap.value < 1.96 * 2**0.5 * (result.best.frechet_error or result.best.kid.error)
    assert only == "kid" or gap.low < 12 * (0.55**2 - 0.5**2) < gap.high


@pytest.mark.parametrize("shifts", [(0, 0, 0), (0.3, 0.3, 0.3), (0.3, -0.3)])
def test_equally_good_sets_are_seldom_called_different(shifts):
    rng = np.random.default_rng(0)
    runs = (
        stylediff.metrics(draw(rng, 80), *(each + draw(rng, 80) for each in shifts), only="fid") for _ in range(100)
    )
    assert sum(any(gap.significant for gap in result.differences) for result in runs) <= 8


def test_a_smaller_set_is_not_worse_for_its_size():
    rng = np.random.default_rng(0)
    real, small, large = draw(rng, 1000, 40), draw(rng, 60, 40), draw(rng, 1000, 40)
    assert stylediff.frechet_distance(real, small) > 4 * stylediff.frechet_distance(real, large)
    result = stylediff.metrics(real, small, large)
    assert not result.differences[0].significant
    assert [(len(each.generated), each.generated.sampled_from) for each in result.scores] == [(60, None), (60, 1000)]
    assert "60 random images" in result.notes[0]


def test_statistics_are_ranked_and_only_real_ones_allow_a_test():
    rng = np.random.default_rng(0)
    real, far, near = draw(rng, 500), 1 + draw(rng, 100), draw(rng, 100)
    assert stylediff.metrics(stylediff.statistics(real), far, near).differences[0].significant
    for only in None, "kid":
        result = stylediff.metrics(real, *map(stylediff.statistics, (far, near)), only=only)
        assert (result.order, result.differences[0].p_value) == ((1, 0), None)
        assert "untested" in result.to_html()


def test_identical_and_constant_sets_tie():
    same = np.ones((40, 3))
    report = json.loads(json.dumps(stylediff.metrics(same, same, same).to_dict(), allow_nan=False))
    assert (report["differences"][0]["p_value"], report["differences"][0]["significant"]) == (1, False)


def test_the_command_ranks_and_names_a_copier(run, tmp_path):
    rng = np.random.default_rng(0)
    real = draw(rng, 200)
    sets = {"real": real, "early": 1 + draw(rng, 200), "copier": real[::-1], "late": 0.4 + draw(rng, 200)}
    for name, features in sets.items():
        np.save(tmp_path / f"{name}.npy", features)
    said = run("metrics", *(tmp_path / f"{name}.npy" for name in sets)).stdout
    report = json.loads((tmp_path / "stylediff-report/metrics.json").read_text())
    assert [each["index"] for each in report["ranking"]] == [1, 2, 0]
    assert report["ranking"][1]["frechet_distance"] == stylediff.frechet_distance(real, sets["late"])
    assert [(gap["better"], gap["worse"]) for gap in report["differences"]] == [(1, 2), (1, 0), (2, 0)]
    page = (tmp_path / "stylediff-report/metrics.html").read_text()
    assert stylediff.report(tmp_path / "stylediff-report")[0].read_text() == page
    assert report["summary"] in said
    assert report["summary"].endswith("significantly below every other set. copier.npy copies real images.")
