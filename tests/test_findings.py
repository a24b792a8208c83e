"""The search on vectors with known differences."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.decomposition import PCA

import stylediff
from stylediff.embedding import sample
from stylediff.stats.components import principal_components
from stylediff.stats.proportions import wilson_interval
from stylediff.tasks.compare.naming import _moves


def normal_sets(seed=0, n=400, m=400, width=40):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, width)), rng.normal(size=(m, width))


def named(result):
    return [(finding.name, finding.more_in) for finding in result.findings]


def test_independent_shifts_come_in_order_of_size():
    a, b = normal_sets(m=650)
    b[:, [7, 3, 20]] += [1.2, -0.8, 0.5]
    result = stylediff.compare(a, b)
    assert named(result) == [("axis 7", "b"), ("axis 3", "a"), ("axis 20", "b")]
    np.testing.assert_allclose([finding.distance for finding in result.findings], result.distances[[7, 3, 20]])
    np.testing.assert_allclose(result.distances, stylediff.wasserstein(a, b))
    assert result.explained > 0.9
    assert (len(stylediff.compare(a, b, top=1).findings), stylediff.compare(a, b, top=1).not_shown) == (1, 2)


def test_axes_that_echo_one_cause_are_one_finding():
    a, b = normal_sets()
    b[:, 0] += 1.5
    for side in a, b:
        side[:, 1:10] = 0.4 * side[:, 1:10] + side[:, :1] * np.resize([1, -1], 9)
    assert len(stylediff.compare(a, b).findings) == 1
    paper = stylediff.compare(a, b, rank="paper", top=10)
    assert {finding.name for finding in paper.findings} == {f"axis {axis}" for axis in range(10)}
    np.testing.assert_allclose([finding.distance for finding in paper.findings], np.sort(paper.distances)[:-11:-1])


def test_paper_rank_reports_even_like_sets():
    result = stylediff.compare(*normal_sets(), rank="paper", top=3)
    assert result.verdict == "same"
    assert [finding.p_value for finding in result.findings] == [None] * 3


def test_a_change_of_spread_points_to_the_wider_side():
    a, b = normal_sets()
    a[:, 5] *= 2
    [finding] = stylediff.compare(a, b).findings
    assert (finding.name, finding.shape, finding.more_in) == ("axis 5", "spread", "a")


@pytest.mark.parametrize(("offset", "name"), [(7, "axis 9"), (-7, "low axis 9")])
def test_a_rare_mode_is_found_beside_a_broad_shift(offset, name):
    a, b = normal_sets(n=1000, m=1000)
    b[:20, 9] += offset
    b[:, 2] += 0.8
    result = stylediff.compare(a, b)
    assert named(result) == [("axis 2", "b"), (name, "b")]
    rare = result.findings[1]
    assert rare.shape == "rare"
    assert rare.share_b.value == pytest.approx(0.02, abs=0.005)
    assert all(example.row < 20 for example in rare.examples.high)


def test_a_difference_on_no_single_axis_is_unnamed():
    a, b = normal_sets(width=600)
    [finding] = stylediff.compare(a, b + 0.045).findings
    assert not finding.named


def test_pca_gathers_a_spread_out_attribute():
    a, b = normal_sets()
    result = stylediff.compare(a, b + 0.5, pca=True)
    assert result.findings[0].name == "component 0"
    assert result.findings[0].distance > 5 * stylediff.wasserstein(a, b + 0.5).max()


@pytest.mark.parametrize("count", [12, 300])
def test_components_match_scikit_learn(count):
    a, b = (side * 0.7 ** np.arange(40) for side in normal_sets(n=count, m=count))
    expected = PCA(0.99999, svd_solver="full").fit(np.vstack([a, b])).components_
    np.testing.assert_allclose(np.abs(principal_components([a, b], 0.99999)), np.abs(expected), atol=1e-6)


def test_without_normalising_the_larger_scale_wins():
    a, b = normal_sets()
    b[:, :2] += [1.5, 0.7]
    scale = np.r_[1, 100, np.ones(38)]
    for rank in "distinct", "paper":
        assert stylediff.compare(a * scale, b * scale, rank=rank).findings[0].name == "axis 0"
        assert stylediff.compare(a * scale, b * scale, rank=rank, normalize=False).findings[0].name == "axis 1"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: (rng.normal(size=(60, 30)), rng.normal(size=(60, 30))),
        lambda rng: (rng.lognormal(0, 2, (30, 30)), rng.lognormal(0, 2, (400, 30))),
        lambda rng: (rng.random((40, 30)) < 0.03, rng.random((200, 30)) < 0.03),
        lambda rng: [np.repeat(rng.normal(size=(30, 30)), 10, 0) + rng.normal(0, 0.1, (300, 30)) for _ in "ab"],
    ],
    ids=["normal", "skewed and unequal", "sparse", "near-copies"],
)
def test_like_sets_rarely_alarm(draw):
    assert sum(bool(stylediff.compare(*draw(np.random.default_rng(seed))).findings) for seed in range(150)) <= 12


def test_groups_count_once():
    groups = np.repeat(np.arange(40), 50)
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(40, 30))[groups] + rng.normal(size=(2000, 30)) for _ in "ab")
    assert stylediff.compare(a, b).verdict == "differs"
    result = stylediff.compare(a, b, group_by=(groups, groups + 40))
    assert (result.verdict, result.independent) == ("same", (40, 40))


@pytest.mark.parametrize("width", [1, 2, 5])
def test_crowded_points_in_few_dimensions_are_not_duplicates(width):
    a, b = normal_sets(width=width)
    result = stylediff.compare(a, b + 0.5)
    assert result.verdict == "differs"
    assert min(result.independent) > 0.8 * len(a)


def test_tight_clusters_are_not_duplicates():
    a, b = normal_sets(n=60, m=60)
    a[:15] += 30
    b[:45] += 30
    assert stylediff.compare(a, b).independent == (60, 60)


def test_shares_estimate_prevalence_and_intervals_cover_it():
    covered = []
    for seed in range(40):
        a, b = normal_sets(seed, width=5)
        rng = np.random.default_rng(seed + 100)
        a[:, 0] += 7 * (rng.random(400) < 0.05)
        b[:, 0] += 7 * (rng.random(400) < 0.3)
        finding = stylediff.compare(a, b).findings[0]
        covered += [finding.share_a.low < 0.05 < finding.share_a.high, finding.share_b.low < 0.3 < finding.share_b.high]
    assert np.mean(covered) >= 0.88


@pytest.mark.parametrize(("changed", "mentioned"), [(20, False), (400, True)])
def test_a_measurement_is_mentioned_only_if_the_typical_image_differs(changed, mentioned):
    scores = np.tile(np.linspace(0, 1, 400), 2)
    scores[-changed:] += 1
    signal = SimpleNamespace(family=SimpleNamespace(scores=scores[:, None]), column=0)
    assert _moves(signal, np.arange(400), np.arange(400, 800)) == mentioned


def test_wilson_interval_matches_scipy():
    assert wilson_interval(0.2, 35) == pytest.approx(binomtest(7, 35).proportion_ci(method="wilson"), abs=1e-4)


def test_the_stated_sensitivity_holds():
    limits = stylediff.compare(*normal_sets()).sensitivity
    found = []
    for seed in range(40):
        a, b = normal_sets(seed)
        for side, sign in (a, -1), (b, 1):
            side[:, 0] = side[:, 0] < norm.ppf(0.5 + sign * limits.share_gap / 2)
        found.append(stylediff.compare(a, b).verdict == "differs")
    assert 0.65 <= np.mean(found) < 1
    a, b = normal_sets()
    b[: round(400 * limits.rare_share), 0] += 9
    assert stylediff.compare(a, b).verdict == "differs"


@pytest.mark.parametrize("count", [1, 2, 8])
def test_too_few_images_are_inconclusive_and_fail_the_gate(count):
    result = stylediff.compare(*normal_sets(n=count, m=count), fail_above=5)
    assert (result.verdict, result.gate.passed) == ("inconclusive", False)
    assert "Inconclusive" in result.to_html()


def test_the_gate():
    a, b = normal_sets()
    assert stylediff.compare(a, b, fail_above=0.3).gate.passed
    assert stylediff.compare(a, b, fail_above=0.001).verdict == "inconclusive"
    b[:, 0] += 1
    assert [stylediff.compare(a, b, fail_above=limit).gate.passed for limit in (0.3, 2)] == [False, True]


def test_shared_images_are_listed():
    a, b = normal_sets()
    b[5], b[9] = a[17], a[3] + 0.01
    assert stylediff.compare(a, b).in_both == (("17", "5"), ("3", "9"))
    assert stylediff.compare(a, a).verdict == "same"


@pytest.mark.parametrize(("scale", "offset"), [(1e20, 0), (1e-20, 0), (1, 1e9)])
def test_units_and_constant_axes_do_not_matter(scale, offset):
    a, b = normal_sets()
    b[:, 4] += 1
    a[:, 0] = b[:, 0] = 0.1
    assert named(stylediff.compare(a * scale + offset, b * scale + offset)) == [("axis 4", "b")]


def test_wholly_constant_sets():
    assert stylediff.compare(np.ones((50, 3)), np.ones((50, 3))).independent == (1, 1)
    assert stylediff.compare(np.ones((50, 3)), np.ones((50, 3)), group_by="none").verdict == "same"


def test_past_the_search_limit_distances_and_exact_copies_use_every_image(monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_LIMIT", 150)
    a, b = normal_sets()
    b[:, 4] += 1.5
    b[:10] = a[:10]
    result = stylediff.compare(a, b)
    assert (result.evidence.searched, len(result.in_both)) == ((150, 150), 10)
    assert result.findings[0].distance == pytest.approx(stylediff.wasserstein(a, b)[4])
