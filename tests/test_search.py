"""The test and the selector, on columns alone."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import stylediff
from stylediff.features.family import Family
from stylediff.search.design import Design
from stylediff.search.patterns import Columns
from stylediff.search.selection import forward_selection
from stylediff.search.testing import run_test
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.proportions import area_under_curve
from stylediff.stats.significance import LEVEL, Null, Relabellings
from stylediff.tasks.compare import signals

SIDES = np.arange(800) >= 400


def select(features, target=SIDES, preferences=1.0, first=0.0):
    nothing = np.zeros(features.shape[1], bool)
    steps = forward_selection(features, target, preferences, first, lambda chosen: (features[:, [chosen]], nothing))
    return [(step.chosen, sorted(step.folded.tolist())) for step in steps]


def cause_echo_and_another(target):
    noise = np.random.default_rng(0).normal(size=(3, len(target)))
    cause = noise[0] + 1.5 * target
    return np.column_stack([cause, cause + noise[1], noise[2] + 0.6 * target])


@pytest.mark.parametrize("target", [SIDES, np.linspace(0, 2, 800)], ids=["sides", "number"])
def test_an_echo_is_folded_into_its_cause(target):
    assert select(cause_echo_and_another(target), target) == [(0, [1]), (2, [])]


def test_preference_and_priority_change_the_order():
    features = cause_echo_and_another(SIDES)
    assert select(features, preferences=np.array([0.1, 0.1, 1]))[0][0] == 2
    assert select(features, first=np.array([0, 1, 0]))[0][0] == 1


def test_a_feature_that_separates_the_sides_does_not_explain_away_another():
    features = np.random.default_rng(0).normal(size=(800, 2)) + np.outer(SIDES, [5, 1])
    assert select(features) == [(0, []), (1, [])]


def test_adjusted_gaps_are_those_of_least_squares():
    features = cause_echo_and_another(SIDES)
    adjusted = Adjusted(features, SIDES)
    adjusted.remove(features[:, :1])
    expected = np.linalg.lstsq(np.column_stack([SIDES, np.ones(800), features[:, 0]]), features[:, 1:])[0][0]
    np.testing.assert_allclose(adjusted.gaps[1:], expected, atol=1e-4)


def test_a_numeric_target_is_tested_at_the_same_level():
    def found(seed, slope):
        rng = np.random.default_rng(seed)
        target, values = rng.lognormal(size=200), rng.normal(size=(200, 20))
        values[:, 3] += slope * target
        test = run_test([Columns(values, 1)], Design(target, np.arange(200)))
        return set(test.patterns[0]["column"][test.p_values[0] <= 0.04].tolist())

    assert sum(bool(found(seed, 0)) for seed in range(150)) <= 12
    assert found(0, 0.5) == {3}


def test_the_area_under_the_curve_matches_scikit_learn():
    scores = np.random.default_rng(0).integers(0, 9, 800) + SIDES
    assert area_under_curve(scores, SIDES) == pytest.approx(roc_auc_score(SIDES, scores))


def test_a_new_family_is_one_function(monkeypatch):
    def length(context):
        scores = np.linalg.norm(context.sample.vectors, axis=1, keepdims=True)
        return Family("axis", ["length"], scores, Columns(scores, prior=0.1), preference=1)

    monkeypatch.setattr(signals, "FAMILIES", [*signals.FAMILIES, length])
    a, b = np.random.default_rng(0).normal(size=(2, 200, 100))
    assert stylediff.compare(a, 1.1 * b).findings[0].name == "length"


@pytest.mark.parametrize("share", [0.25, 0.001])
def test_a_share_of_the_level_raises_the_bar_as_far_as_the_p_values(share):
    totals = np.random.default_rng(0).exponential(size=999)
    whole, part = Null(totals), Null(totals, share)
    assert part.p_values(totals) == pytest.approx((whole.p_values(totals) / share).clip(max=1))
    below, above = part.p_values(part.critical + np.array([-0.01, 0.01]))
    assert below > LEVEL >= above


@pytest.mark.parametrize("in_b", [1500, 700])
def test_membership_evidence_is_the_likelihood_ratio_under_each_relabelling(in_b):
    """An odd number of units, in several blocks: the relabellings must still be those of one stream of keys."""
    count = 3000 + (in_b == 700)
    rng, sides = np.random.default_rng(1), np.arange(count) < in_b
    memberships = (0.9 * rng.random((count, 3)) * (rng.random((count, 3)) < [0.01, 0.3, 0])).astype(np.float32)
    keys = np.random.default_rng(0).random((1000, count), np.float32)
    labels = np.vstack([sides, (keys <= np.sort(keys)[:, [in_b - 1]])[1:]])[::37, :, None]
    ratios = [np.log(1 - memberships + memberships * side / side[0].mean()).sum(axis=1) for side in (labels, ~labels)]
    evidence = Relabellings(sides, np.zeros(count, int)).membership_evidence(memberships)
    np.testing.assert_allclose(evidence[::37], np.maximum(*ratios) - np.log(2), atol=2e-3)
