"""select on several gaps, near-copies, junk, and driving. Takes the CelebA, clothing, BDD and KITTI folders."""

from collections import Counter
from pathlib import Path

import numpy as np
from altered import COPIES, near_copy, write_versions
from common import arguments, labels, load, plant, plant_several, print_row, run_all, share
from file_effects import bdd_with_night, shrunk_to_bdd
from PIL import Image

import stylediff
from stylediff.tasks.select.baselines import BASELINES

FEATURES = "hf:microsoft/resnet-50"
# Each gap's share in the development set and in the real set, of 1,000 each.
GAPS = [
    {"Smiling": (0.1, 0.4), "Eyeglasses": (0.02, 0.2), "Wearing_Hat": (0.01, 0.1)},
    {"Shoes": (0.02, 0.2), "Dress": (0.02, 0.13), "Hat": (0.01, 0.07)},
]


def three_gaps(words, features, gaps, seed):
    planted = [labels(words)[name] for name in gaps]
    dev, real = plant_several(planted, np.transpose(list(gaps.values())), 1000, np.random.default_rng(seed))

    def gap(rows):
        return sum(abs(share(label, real) - share(label, rows)) for label in planted)

    picked = {"auto": [pick.row for pick in stylediff.select(words.take(dev), words.take(real), 100).picks]}
    for name, method in BASELINES.items():
        # FID greedy is too slow on ResNet50's 2,048 features at this size.
        vectors = (words if name == "fid-greedy" else features).vectors
        picked[name] = method(vectors[dev], vectors[real], 100)
    return {
        name: [1 - gap([*dev, *real[rows]]) / gap(dev), *(100 * share(label, real[rows]) for label in planted)]
        for name, rows in picked.items()
    }


def among_copies(images, copies, label, seed):
    originals = len(copies) // COPIES
    rng = np.random.default_rng(seed)
    real = rng.permutation(originals)[:200]
    dev = rng.permutation(label.lacks[label.lacks >= originals])[:500]
    chosen = stylediff.select(images.take(dev), copies.take((COPIES * real[:, None] + range(COPIES)).ravel()), 50)
    return len({index // COPIES for index in chosen.indices})


def with_junk(images, label, shares, seed):
    rng = np.random.default_rng(seed)
    dev, real = plant(label, *shares, 490, rng)
    noise = [Image.fromarray(rng.integers(0, 256, (224, 224, 3), np.uint8)) for _ in range(5)]
    blank = [Image.new("RGB", (224, 224), tuple(rng.integers(0, 256, 3))) for _ in range(5)]
    chosen = stylediff.select(images.take(dev), [*images.take(real).paths, *noise, *blank], 100)
    return sum(index >= len(real) for index in chosen.indices)


def driving(kitti, bdd, seed):
    rows = bdd_with_night(bdd, np.random.default_rng(seed))
    for method in "auto", "endpoint", *BASELINES:
        space = FEATURES if method in BASELINES else "words"
        chosen = stylediff.select(kitti.paths, bdd.take(rows).paths, 10, method=method, space=space)
        yield from ((method, bdd.columns["lighting"].cells[rows[index]]) for index in chosen.indices)


if __name__ == "__main__":
    options = arguments(__doc__, seeds=5, gap_seeds=4, work=Path("benchmark-data"))
    celeba, clothing, bdd, kitti = options.folders
    seeds = range(options.seeds)
    for folder, gaps in zip([celeba, clothing], GAPS, strict=True):
        print_row("Method", "Gap closed", *(f"Picks with {name}" for name in gaps))
        sets = load(folder), load(folder, space=FEATURES)
        runs = run_all(three_gaps, [(*sets, gaps, seed) for seed in range(options.gap_seeds)])
        for method in runs[0]:
            print_row(method, *np.mean([run[method] for run in runs], axis=0))

    print_row("Set", "Fewest originals in 50 picks", "Most junk in 100 picks: beside a gap", "with no gap")
    for folder, name in (celeba, "Smiling"), (clothing, "Shoes"), (bdd, "night"):
        images, label = load(folder), labels(load(folder))[name]
        table = write_versions(images.paths[:500], options.work / f"{folder.name}-copies", near_copy, COPIES)
        copies = stylediff.embed(table)
        junk = [max(with_junk(images, label, shares, seed) for seed in seeds) for shares in [(0.03, 0.2), (0.1, 0.1)]]
        print_row(folder.name, min(among_copies(images, copies, label, seed) for seed in seeds), *junk)

    print_row("Method", "night", "twilight", "day")
    small = shrunk_to_bdd(load(kitti), options.work)
    counts = Counter(pick for seed in seeds for pick in driving(small, load(bdd), seed))
    for method in "auto", "endpoint", *BASELINES:
        print_row(method, *(counts[method, light] / (10 * len(seeds)) for light in ("night", "twilight", "day")))
