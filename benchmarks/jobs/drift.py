"""Whether two sets of vectors differ: time, false alarms and detections, on the same splits as dataeval."""

import time
from functools import partial

import numpy as np
from common import Label, plant, print_row

import stylediff
from jobs.timing import mixtures, print_ratio, seconds

RUNS, SIZE = 60, 300
SHARES = {"no change": (0.05, 0.05), "5% against 12%": (0.05, 0.12), "0% against 4%": (0, 0.04)}


def detectors():
    from dataeval.shift import DriftMMD, DriftUnivariate

    def theirs(kind):
        return lambda a, b: kind().fit(a.vectors).predict(b.vectors).drifted

    return {
        "stylediff, words": lambda a, b: any(found.kind == "content" for found in stylediff.compare(a, b).findings),
        "stylediff, bare vectors": lambda a, b: stylediff.compare(a.vectors, b.vectors).verdict == "differs",
        "dataeval MMD": theirs(DriftMMD),
        "dataeval KS": theirs(DriftUnivariate),
    }


def drift(photos, work):
    """A class is planted in turn. With no change, the sets are plain random halves."""
    images, rng = photos.embedded(), np.random.default_rng(0)
    classes = photos.classes[images.indices]
    common = [name for name in np.unique(classes) if (classes == name).sum() >= 0.2 * SIZE]
    splits = {case: [] for case in SHARES}
    for case, shares in SHARES.items():
        for run in range(RUNS):
            has = classes == common[run % len(common)]
            planted = plant(Label("", np.flatnonzero(has), np.flatnonzero(~has), True), *shares, SIZE, rng)
            rows = planted if shares[0] != shares[1] else rng.permutation(len(images))[: 2 * SIZE].reshape(2, -1)
            splits[case].append(list(map(images.take, rows)))
    print_row(f"{SIZE} a side", *SHARES, "Time")
    for name, detect in detectors().items():
        detect(*splits["no change"][0])
        start = time.perf_counter()
        alarms = [f"{sum(detect(*pair) for pair in pairs)} of {RUNS}" for pairs in splits.values()]
        print_row(name, *alarms, f"{(time.perf_counter() - start) / RUNS / len(SHARES):.3f} s")


def drift_speed(photos, work):
    """MMD takes minutes at 5,000 a side, so it runs only on the smaller sets."""
    images, rng, detect = photos.embedded(), np.random.default_rng(0), detectors()
    for size in SIZE, 1000, 5000:
        sets = [stylediff.Embedding.of_vectors(mixtures(images, size, share, rng), "set") for share in (0.4, 0.5)]
        ours = seconds(partial(detect["stylediff, bare vectors"], *sets), 3)
        for name in ["dataeval KS", "dataeval MMD"][: 1 + (size < 5000)]:
            print_ratio(f"{size:,} a side", ours, name, seconds(partial(detect[name], *sets), 2))
