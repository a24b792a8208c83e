"""Whether the scores follow what was done to a set, and whether their interval holds the truth."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from altered import write_versions
from common import arguments, labels, load, names_it, print_row
from PIL import Image, ImageFilter

import stylediff

FEATURES = "dinov2:small"


def with_noise(image, deviation, rng):
    noise = rng.normal(0, deviation, (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def damage(images, size):
    """One half against the other, damaged."""
    real, others = images.paths[:size], images.paths[size : 2 * size]
    rng = np.random.default_rng(0)
    kinds = {
        "blur": ([0, 1, 2, 4], lambda image, radius: image.filter(ImageFilter.GaussianBlur(radius))),
        "noise": ([0, 10, 25, 60], lambda image, deviation: with_noise(image, deviation, rng)),
    }
    for kind, (levels, alter) in kinds.items():
        distances = []
        for level in levels:
            folder = options.work / f"{kind}-{level}-{size}"
            made = write_versions(others, folder, lambda image, _, a=alter, at=level: a(image, at), suffix=".png")
            distances.append(stylediff.metrics(real, made, features=FEATURES, only="fid").frechet_distance)
        print_row(kind, *(f"{level}: {distance:.0f}" for level, distance in zip(levels, distances, strict=True)))


def dropped_classes(images):
    real, others = np.array_split(np.random.default_rng(0).permutation(len(images)), 2)
    print_row("Dropped", "Share", "Recall", "Coverage", "With it: recall", "Coverage", "Named", "Least covered")
    for label in labels(images).values():
        if label.is_class and len(label.has) >= 0.05 * len(images):
            kept = np.setdiff1d(others, label.has)
            result, control = (
                stylediff.metrics(images.take(real), images.take(rows), explain=rows is kept)
                for rows in (kept, others[: len(kept)])
            )
            drops = [cause for cause in result.causes if cause.effect == "drops"]
            named = any(names_it(replace(cause.finding, more_in="b"), label) for cause in drops)
            least = np.isin(real[[example.row for example in result.least_covered]], label.has).mean()
            values = result.recall, result.coverage, control.recall, control.coverage
            print_row(label.name, len(label.has) / len(images), *values, named, least, str(result))


def intervals(runs):
    print_row("Images", "Width", "True distance", "Covered", "Mean interval", "Plain estimate", "Extrapolated")
    rng = np.random.default_rng(0)
    for count, width in (100, 8), (1000, 8), (1000, 64), (500, 128), (100, 256):
        spread = np.arange(1, width + 1) ** -0.5
        for shift, scale in (0, 1), (0.1, 1.1), (0.5, 1.5):
            true = shift**2 * width + ((scale - 1) ** 2 * spread**2).sum()
            draws = (rng.normal(size=(2, count, width)) * spread for _ in range(runs))
            results = [stylediff.metrics(x, shift + scale * y, only="noise") for x, y in draws]
            plain, limit, low, high = np.transpose(
                [[r.frechet_distance, r.noise.limit, r.noise.low, r.noise.high] for r in results]
            )
            covered = np.mean((low <= true) & (true <= high))
            print_row(count, width, true, covered, f"{low.mean():.2f} to {high.mean():.2f}", plain.mean(), limit.mean())


if __name__ == "__main__":
    options = arguments(__doc__, size=100, runs=60, work=Path("benchmark-data"))
    intervals(options.runs)
    for folder in options.folders:
        dropped_classes(load(folder, space=FEATURES))
        damage(load(folder, space=FEATURES), options.size)
