"""Whether two sets of vectors differ: time, false alarms and detections, on the same splits as dataeval."""

import time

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


def drift_at_scale(photos, work):
    images, rng = photos.embedded(), np.random.default_rng(0)
    a, b = (stylediff.Embedding.of_vectors(mixtures(images, 5000, share, rng), "set") for share in (0.4, 0.5))
    _, ours, *peers = detectors().items()
    took = seconds(lambda: ours[1](a, b), 3)
    for name, detect in peers:
        print_ratio("5,000 a side, bare vectors", took, name, seconds(lambda detect=detect: detect(a, b)))
