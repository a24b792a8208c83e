"""Each baseline against an independent solver or brute force."""

import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import LocalOutlierFactor

import stylediff
from stylediff.tasks.select import baselines


def sets(seed, width=6, n=30, m=40):
    rng = np.random.default_rng(seed)
    real = rng.normal(size=(m, width))
    real[: m // 3] += 2.5
    return rng.normal(size=(n, width)) + 100, real + 100


def greedy(cost, count, k):
    picks = []
    for _ in range(k):
        picks.append(min((row for row in range(count) if row not in picks), key=lambda row: cost([*picks, row])))
    return picks


@pytest.mark.parametrize("seed", range(3))
def test_lof_matches_scikit_learn(seed):
    dev, real = sets(seed)
    expected = LocalOutlierFactor(20, novelty=True).fit(dev).score_samples(real).argsort()
    assert stylediff.select(dev, real, 40, method="lof").indices == expected.tolist()


@pytest.mark.parametrize("shortlist", [3, 2048])
def test_kcenter_matches_the_plain_loop(shortlist, monkeypatch):
    monkeypatch.setattr(baselines, "_KCENTER_SHORTLIST", shortlist)
    dev, real = sets(0)
    expected = greedy(lambda picks: -cdist(real[picks[-1:]], np.vstack([dev, real[picks[:-1]]])).min(), 40, 40)
    assert stylediff.select(dev, real, 40, method="kcenter").indices == expected


@pytest.mark.parametrize("width", [6, 100])
def test_fid_greedy_matches_brute_force(width):
    dev, real = sets(1, width)

    def frechet(picks):
        grown = np.vstack([dev, real[picks]])
        x, y = ((side - side.mean(axis=0)) / np.sqrt(len(side) - 1) for side in (grown, real))
        means = np.square(grown.mean(axis=0) - real.mean(axis=0)).sum()
        return means + (x**2).sum() + (y**2).sum() - 2 * np.linalg.norm(x @ y.T, "nuc")

    assert stylediff.select(dev, real, 8, method="fid-greedy").indices == greedy(frechet, 40, 8)


@pytest.mark.parametrize("seed", range(3))
def test_pwc_gains_nearly_as_much_as_exact_greedy_transport(seed):
    dev, real = sets(seed, m=30)

    def cost(picks):
        # A free row takes up the capacity that is not needed.
        costs = np.vstack([cdist(real, np.vstack([dev, real[picks]]), "sqeuclidean"), np.zeros(30 + len(picks))])
        return ot.emd2(np.r_[np.ones(30), len(picks)], np.ones(30 + len(picks)), costs)

    gained = cost([]) - cost(stylediff.select(dev, real, 5, method="pwc").indices)
    assert gained >= 0.97 * (cost([]) - cost(greedy(cost, 30, 5)))


def test_endpoint_follows_the_papers_rule():
    dev, real = sets(0, n=300, m=300)
    dev[:, 1] += 9
    scale = np.array([1, 1, 1, 1, 50, 1])
    dev, real = dev * scale, real * scale
    assert stylediff.select(dev, real, 5, method="endpoint").indices == real[:, 1].argsort()[:5].tolist()
    assert (
        stylediff.select(dev, real, 5, method="endpoint", normalize=False).indices
        == (-real[:, 4]).argsort()[:5].tolist()
    )


@pytest.mark.parametrize("method", ["pwc", "fid-greedy"])
def test_a_size_out_of_reach_is_refused(method):
    vectors = np.broadcast_to(np.ones(768, np.float32), (200_000, 768))
    with pytest.raises(stylediff.StyleDiffError, match="method='auto'"):
        stylediff.select(vectors[:20_000], vectors, 2000, method=method)
