"""Generated images that copy real ones."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import stylediff
from stylediff.stats import copying, prdc


def sets(seed=0, count=400, width=40):
    return np.random.default_rng(seed).normal(3, size=(2, count, width)).astype(np.float32)


def test_the_real_images_themselves_are_reported():
    real = sets()[0]
    result = stylediff.metrics(real, real[::-1])
    assert (result.precision, result.copies.share, result.copies.held_out_share) == (1, 1, 0)
    assert "100% of the generated images copy" in str(result)
    assert result.to_dict()["copies"]["pairs"][0] == {"generated": "0", "real": "399", "ratio": 0}


@pytest.mark.parametrize("noise", [0, 0.2, 0.6])
def test_a_few_copies_are_listed_with_their_originals(noise):
    real, made = sets()
    made[:20] = real[100:120] + noise * (made[:20] - 3)
    found = stylediff.metrics(real, made, only="copies").copies
    assert found.significant
    assert {(pair.generated.row, pair.real.row) for pair in found.pairs} == {(row, 100 + row) for row in range(20)}


@pytest.mark.parametrize("width", [4, 40])
def test_new_samples_are_not_copies_even_if_truncated(width):
    runs = (sets(seed, 150, width) for seed in range(30))
    flagged = [
        stylediff.metrics(real, 3 + psi * (made - 3), only="copies").copies.significant
        for real, made in runs
        for psi in (1, 0.3)
    ]
    assert sum(flagged) <= 3


def test_more_of_a_kind_that_the_real_set_has_once_is_not_copying():
    real, made = sets()
    real[0] += 5
    made[:100] += 5
    assert not stylediff.metrics(real, made, only="copies").copies.pairs


def test_a_source_that_repeats_itself_is_not_taken_for_copying():
    pictures = sets(count=1000)[0]
    real, made = pictures[np.random.default_rng(0).integers(1000, size=(2, 400))]
    found = stylediff.metrics(real, made, only="copies").copies
    assert found.share == np.isin(made[:, 0], real[:, 0]).mean() == pytest.approx(found.held_out_share, abs=0.07)
    assert not found.significant


def test_tiles_give_the_ratios_of_all_pairs(monkeypatch):
    monkeypatch.setattr(prdc, "_ROWS_PER_TILE", 37)
    real = sets(count=112, width=3)[0]
    nearest = np.sort(cdist(real, real))
    second = nearest[:, 2].clip(max=np.quantile(nearest[:, 2], 0.75))
    assert copying.Reference.of(real).held_out == pytest.approx(nearest[:, 1] / second, abs=1e-5)
