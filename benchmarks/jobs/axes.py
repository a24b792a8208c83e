"""The distance on every axis, and picks."""

from dataclasses import replace
from functools import partial

import numpy as np

import stylediff
from jobs.timing import command, mixtures, print_ratio, seconds, stored_mixtures


def distances(photos, work):
    import ot
    from scipy.stats import wasserstein_distance

    rng = np.random.default_rng(0)
    for n, m, width in (500, 500, 768), (5000, 5000, 6048), (10000, 7518, 2048):
        x, y = rng.standard_normal((n, width), np.float32), 1.1 * rng.standard_normal((m, width), np.float32)
        exact = ot.wasserstein_1d(x[:, :100].astype(np.float64), y[:, :100].astype(np.float64), p=2)
        error = np.abs(stylediff.wasserstein(x, y, normalize=False)[:100] / exact - 1).max()
        shape, ours = f"{n:,} against {m:,} x {width:,}", seconds(partial(stylediff.wasserstein, x, y), 3)
        print_ratio(shape, ours, "POT", seconds(partial(ot.wasserstein_1d, x, y, p=2)), f"error {error:.0e}")
        loop = seconds(lambda x=x, y=y: list(map(wasserstein_distance, x.T, y.T)))
        print_ratio(shape, ours, "SciPy, order 1", loop)


def plain_kcenter(dev, real, k):
    lengths, dev_lengths = (np.einsum("ij,ij->i", part, part) for part in (real, dev))
    apart = lengths + np.concatenate(
        [(dev_lengths - 2 * part @ dev.T).min(axis=1) for part in np.array_split(real, 100)]
    )
    for _ in range(k):
        best = apart.argmax()
        apart = np.minimum(apart, lengths + lengths[best] - 2 * (real @ real[best]))


def selection(photos, work):
    images, rng = photos.embedded(), np.random.default_rng(0)
    dev, real = (
        replace(stylediff.Embedding.of_vectors(mixtures(images, 500, share, rng), "set"), encoder=images.encoder)
        for share in (0.3, 0.7)
    )
    ours, theirs = (
        seconds(lambda m=method: stylediff.select(dev, real, 10, method=m), 3) for method in ("auto", "pwc")
    )
    print_ratio("10 of 500 against 500", ours, "pwc", theirs)

    for size, k in (50_000, 1000), (200_000, 2000):
        files = [stored_mixtures(images, n, share, work / f"{n}.npz") for n, share in ((size // 10, 0.3), (size, 0.6))]
        ours, peak = command("select", *files, "-k", k)
        theirs = seconds(partial(plain_kcenter, *(np.load(file)["vectors"] for file in files), k))
        print_ratio(f"{k:,} of {size:,} against {size // 10:,}", ours, "NumPy k-center", theirs, f"{peak:.0f} MB")
