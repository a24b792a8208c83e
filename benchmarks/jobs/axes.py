"""The distance on every axis, and picks."""

import time
from dataclasses import replace

import numpy as np
from common import print_row

import stylediff
from jobs.timing import command, mixtures, print_ratio, seconds, stored_mixtures


def distances(photos, work):
    import ot
    from scipy.stats import wasserstein_distance

    rng = np.random.default_rng(0)
    for n, m, width in (500, 500, 768), (5000, 5000, 6048), (20000, 7518, 2048):
        x, y = rng.standard_normal((n, width), np.float32), 1.1 * rng.standard_normal((m, width), np.float32)
        start = time.perf_counter()
        exact = ot.wasserstein_1d(x.astype(np.float64), y.astype(np.float64), p=2)
        peer = {
            "float64": time.perf_counter() - start,
            "float32": seconds(lambda x=x, y=y: ot.wasserstein_1d(x, y, p=2)),
        }
        for dtype, theirs in peer.items():
            given = x.astype(dtype), y.astype(dtype)
            ours = seconds(lambda given=given: stylediff.wasserstein(*given), repeats=3)
            error = np.abs(stylediff.wasserstein(*given, normalize=False) / exact - 1).max()
            shape = f"{n:,} against {m:,} x {width:,}, {dtype}"
            print_row(shape, f"{ours:.3f} s", f"POT {theirs:.2f} s", f"{theirs / ours:.0f}x", f"error {error:.0e}")
        loop = seconds(lambda x=x, y=y: list(map(wasserstein_distance, x.T, y.T)))
        print_ratio(
            "the same, float32", seconds(lambda x=x, y=y: stylediff.wasserstein(x, y), 3), "SciPy, order 1", loop
        )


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

    files = stored_mixtures(images, 20_000, 0.3, work / "a.npz"), stored_mixtures(images, 200_000, 0.6, work / "b.npz")
    ours, peak = command("select", *files, "-k", 2000)
    theirs = seconds(lambda: plain_kcenter(*(np.load(file)["vectors"] for file in files), 2000))
    print_ratio("2,000 of 200,000 against 20,000", ours, "NumPy k-center", theirs, f"{peak:.0f} MB")
