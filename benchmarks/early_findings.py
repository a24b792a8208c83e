"""At which look is a 25-point difference first named, and how often do like sets show a provisional finding?

The looks are replayed on cached vectors. Classes are at 5% against 30%, and attributes at 37.5% against 62.5%.
"""

import numpy as np
from common import NAMES, arguments, labels, load, names_it, plant, print_row, run_all
from false_alarms import split

from stylediff.api.spaces import space_of
from stylediff.encoders.spec import EncoderSpec
from stylediff.features.conditions import NO_CONDITIONS
from stylediff.tasks.compare.compare import CompareOptions
from stylediff.tasks.compare.provisional import LOOK_SHARES, compare_provisionally

FIRST_SIZES = list(LOOK_SHARES)[:3]


def looks(images, rows_a, rows_b, sizes):
    """Each look's findings. The rows are in random order."""
    for size in sizes:
        a, b = (images.take(np.sort(rows[:size])) for rows in (rows_a, rows_b))
        space, level = space_of(a, b, EncoderSpec(), False, ()), CompareOptions(level_share=LOOK_SHARES[size])
        yield compare_provisionally(a, b, space, level, NO_CONDITIONS).findings


def named_at(images, label, seed):
    shares = (0.05, 0.3) if label.is_class else (0.375, 0.625)
    rows = plant(label, *shares, FIRST_SIZES[-1], np.random.default_rng(seed))
    for size, findings in zip(FIRST_SIZES, looks(images, *rows, FIRST_SIZES), strict=True):
        if any(names_it(finding, label) for finding in findings):
            return size
    return np.inf


def alarms(images, sizes, seed):
    rows = split(np.arange(len(images)), max(sizes), np.random.default_rng(seed))
    return any(looks(images, *rows, sizes))


if __name__ == "__main__":
    options = arguments(__doc__, seeds=3, splits=100, largest=1200)
    for folder in options.folders:
        images = load(folder)
        nameable = [
            label
            for label in labels(images).values()
            if label.name in NAMES and len(label.has) >= FIRST_SIZES[-1] * (0.35 if label.is_class else 1)
        ]
        if cases := [(images, label, seed) for label in nameable for seed in range(options.seeds)]:
            first = np.reshape(run_all(named_at, cases), (len(nameable), -1))
            print_row(folder.name, *(f"Named by {size} a side" for size in FIRST_SIZES))
            for name, runs in [*zip((label.name for label in nameable), first, strict=True), ("**all**", first)]:
                print_row(name, *(f"{(runs <= size).sum()} of {runs.size}" for size in FIRST_SIZES))
        sizes = [size for size in LOOK_SHARES if size <= min(options.largest, len(images) // 2)]
        alarmed = run_all(alarms, [(images, sizes, seed) for seed in range(options.splits)])
        print(f"Like sets with a finding at any look up to {sizes[-1]:,} a side: {sum(alarmed)} of {len(alarmed)}")
