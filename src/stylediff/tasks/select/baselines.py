"""The paper's baselines and MaxHerding. From the two sets' vectors, each picks k rows of the real set, best first."""

from collections.abc import Callable

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.stats.herding import Sphere, cosine_distances, herd, radii
from stylediff.stats.neighbours import distance_blocks, nearest, squared_lengths

_LOF_NEIGHBOURS = 20
_KCENTER_SHORTLIST = 2048
_MAXHERDING_NEIGHBOUR = 10
_PWC_ENTROPY = 0.01
_PWC_TOLERANCE = 1e-6
_PWC_ITERATIONS = 2000
# Limits that keep a run to minutes and a few GB.
_PWC_PAIRS = 10**8
_PWC_PAIRS_OVER_PICKS = 10**9
_FID_OPERATIONS = 3 * 10**13
_FID_VALUES = 10**8
_MAXHERDING_IMAGES = 20_000


def lof(dev: Floats, real: Floats, k: int) -> Indices:
    """The real images with the highest local outlier factor among the development set."""
    dev, real = _centred(dev, real)
    count = min(_LOF_NEIGHBOURS, len(dev) - 1)
    radii = np.sqrt(nearest(dev, dev, count)[1][:, -1])

    def densities(queries: Floats) -> tuple[Indices, Floats]:
        neighbours, distances = nearest(queries, dev, count)
        return neighbours, 1 / (np.maximum(np.sqrt(distances), radii[neighbours]).mean(axis=1) + 1e-10)

    neighbours, own = densities(real)
    return np.argsort(-densities(dev)[1][neighbours].mean(axis=1) / own, kind="stable")[:k]


def kcenter(dev: Floats, real: Floats, k: int) -> Indices:
    """Again and again, the real image farthest from the development set and the picks so far."""
    centres, real = _centred(dev, real)
    apart = np.full(len(real), np.inf, real.dtype)
    picks: list[int] = []
    while len(picks) < k:
        for rows, distances in distance_blocks(real, centres):
            apart[rows] = np.minimum(apart[rows], distances.min(axis=1))
        apart[picks] = -np.inf
        # Distances only shrink, so the farthest few decide every pick until one falls below the first left out.
        order = np.argsort(-apart, kind="stable")
        shortlist, bound = order[:_KCENTER_SHORTLIST], apart[order[_KCENTER_SHORTLIST:]].max(initial=-np.inf)
        points, current, first_new = real[shortlist], apart[shortlist], len(picks)
        lengths = squared_lengths(points)
        while len(picks) < k and current[best := current.argmax()] >= bound and current[best] > -np.inf:
            picks.append(int(shortlist[best]))
            current = np.minimum(current, lengths + lengths[best] - 2 * (points @ points[best]))
            current[best] = -np.inf
        centres = real[picks[first_new:]]
    return np.array(picks)


def pwc(dev: Floats, real: Floats, k: int) -> Indices:
    """Partial Wasserstein covering: add the image whose capacity would lower the entropic transport cost fastest."""
    dev, real = (part.astype(np.float64) for part in _centred(dev, real))
    kernel = np.vstack([distances for _, distances in distance_blocks(np.vstack([dev, real]), real)])
    # Costs of at most 1 keep every factor above exp(-100), so no logarithms are needed.
    kernel /= -_PWC_ENTROPY * (kernel.max() or 1)
    np.exp(kernel, out=kernel)
    suppliers, candidates = kernel[: len(dev)], kernel[len(dev) :]
    mass, capacity = 1 / len(real), 1 / len(dev)
    prices = np.ones(len(dev))  # exp(g / entropy)
    picks: list[int] = []
    for _ in range(k):
        for _ in range(_PWC_ITERATIONS):
            demands = mass / (prices @ suppliers)  # exp(f / entropy)
            previous, prices = prices, np.minimum(1, capacity / (suppliers @ demands))
            if np.abs(prices / previous - 1).max() < _PWC_TOLERANCE:
                break
        pull = candidates @ demands
        pull[picks] = -1
        picks.append(int(pull.argmax()))
        suppliers, prices = np.vstack([suppliers, candidates[picks[-1]]]), np.append(prices, 1)
    return np.array(picks)


def fid_greedy(dev: Floats, real: Floats, k: int) -> Indices:
    """Again and again, the real image that most lowers the Fréchet distance to the real set.

    One image changes the covariance by rank one, so one eigendecomposition a pick serves every candidate.
    """
    real, dev = (part.astype(np.float64) for part in _centred(real, dev))
    root = np.linalg.qr(real, "r") / np.sqrt(len(real) - 1)  # root.T @ root is the real covariance.
    projected, count, mean = real @ root.T, len(dev), dev.mean(axis=0)
    dev_projected = (dev - mean) @ root.T
    scatter, lengths = dev_projected.T @ dev_projected, squared_lengths(real)
    picks: list[int] = []
    for _ in range(k):
        weight = count / (count + 1)
        offsets = np.sqrt(weight) * (projected - root @ mean)
        along_mean = real @ mean
        # The terms of the distance that depend on the candidate: means, own trace, cross trace.
        cost = (lengths + 2 * count * along_mean) / (count + 1) ** 2 + (lengths - 2 * along_mean) / (count + 1)
        cost -= 2 * _root_trace_gains(scatter, offsets) / np.sqrt(count)
        cost[picks] = np.inf
        picks.append(best := int(cost.argmin()))
        scatter += np.outer(offsets[best], offsets[best])
        count, mean = count + 1, mean + (real[best] - mean) / (count + 1)
    return np.array(picks)


def _root_trace_gains(matrix: Floats, updates: Floats) -> Floats:
    """tr sqrt(M + v v') - tr sqrt(M) for each row v.

    It equals the integral over t > 0 of log(1 + v' (M + t)^-1 v) / (2 pi sqrt t).
    """
    values, vectors = np.linalg.eigh(matrix)
    step = 0.75  # On a logarithmic grid the trapezoid rule converges exponentially.
    t = (values.max() + squared_lengths(updates).max() + 1e-300) * np.exp(np.arange(-45, 36, step))
    gains: Floats = np.log1p(np.square(updates @ vectors) @ (1 / (values.clip(0)[:, None] + t))) @ np.sqrt(t)
    return gains * step / (2 * np.pi)


def maxherding(dev: Floats, real: Floats, k: int) -> Indices:
    """Again and again, the real image that most raises the real set's kernel coverage by the labelled images."""
    sphere = Sphere(dev, real)
    points = sphere(real)
    distances = cosine_distances(points, points)
    width = np.median(radii(distances, _MAXHERDING_NEIGHBOUR))
    covered = np.exp(-nearest(points, sphere(dev), 1)[1][:, 0] / 2 / width)
    kernel, even = np.exp(np.divide(distances, -width, out=distances), out=distances), np.ones(len(real))
    return np.fromiter(herd(kernel, covered, even, lambda _: even), np.intp, k)


def random(dev: Floats, real: Floats, k: int) -> Indices:
    return np.random.default_rng(0).permutation(len(real))[:k]


def _centred(reference: Floats, other: Floats) -> tuple[Floats, Floats]:
    mean = reference.mean(axis=0, dtype=np.float64).astype(np.result_type(reference, other))
    return reference - mean, other - mean


BASELINES: dict[str, Callable[[Floats, Floats, int], Indices]] = {
    "pwc": pwc,
    "lof": lof,
    "kcenter": kcenter,
    "fid-greedy": fid_greedy,
    "maxherding": maxherding,
    "random": random,
}


def require_feasible(method: str, dev: int, real: int, width: int, k: int) -> None:
    """Refuse sizes that would take hours or exhaust memory."""
    rank = min(real, width)
    too_large = {
        "pwc": real * (real + dev) > _PWC_PAIRS or k * real * (dev + k) > _PWC_PAIRS_OVER_PICKS,
        "fid-greedy": k * rank**2 * (2 * real + 30 * rank) > _FID_OPERATIONS or (real + dev) * width > _FID_VALUES,
        "maxherding": real > _MAXHERDING_IMAGES,
    }
    if too_large.get(method):
        raise StyleDiffError(
            f"{method} cannot pick {k:,} of {real:,} images against {dev:,} in reasonable time and memory. "
            f"Use {option('method', 'auto')}, a smaller {option('k')}, or {option('sample')}."
        )
    if min(dev, real) < 2 and method in {"lof", "fid-greedy"}:
        raise StyleDiffError(f"{method} needs at least 2 images in each set.")
