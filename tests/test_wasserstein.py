import numpy as np
import ot
import pytest

from stylediff import StyleDiffError, wasserstein


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 9), (200, 200), (301, 117), (64, 1600), (5000, 1877)])
def test_matches_pot(n, m, dtype):
    rng = np.random.default_rng(n + m)
    x, y = rng.normal(size=(n, 70)).astype(dtype), rng.gamma(2, size=(m, 70)).astype(dtype)
    x[:, 0], y[:, 0] = x[:, 0].round(), y[:, 0].round() + 5
    expected = ot.wasserstein_1d(x.astype(float), y.astype(float), p=2)
    np.testing.assert_allclose(wasserstein(x, y, normalize=False), expected, rtol=1e-5)
    np.testing.assert_allclose(wasserstein(y, x), expected / np.vstack([x, y]).var(axis=0, dtype=float), rtol=1e-5)


def test_a_shift_costs_its_square():
    x = np.random.default_rng(0).normal(size=(50, 3))
    np.testing.assert_allclose(wasserstein(x, np.tile(x, (3, 1)) + np.array([0, 2, -3]), False), [0, 4, 9], atol=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(1e25, 0), (1e-25, 0), (1, 1e5)])
def test_normalised_cost_ignores_units_in_float32(scale, offset):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 50, (300, 4)), rng.integers(10, 90, (170, 4))
    moved = [(side * scale + offset).astype(np.float32) for side in (x, y)]
    np.testing.assert_allclose(wasserstein(*moved), wasserstein(x, y), rtol=1e-5)


def test_a_constant_axis_scores_zero_and_input_is_untouched():
    x, y = np.array([[0.1, 3], [0.1, 1], [0.1, 2]]), np.array([[0.1, 5], [0.1, 4]])
    assert wasserstein(x, y)[0] == 0
    assert x[:, 1].tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([[1, 2], [np.nan, 0]], "NaN.*row 1"),
        ([[1, -np.inf]], "infinite"),
        ([[1, 2, 3]], "2 against 3"),
        (np.zeros((0, 2)), "shape"),
        ([1, 2], "one row per image"),
        ([["a", "b"]], "real numbers"),
    ],
)
def test_bad_input_is_named(y, message):
    with pytest.raises(StyleDiffError, match=message):
        wasserstein(np.ones((3, 2)), y)
