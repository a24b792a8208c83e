"""Content beside file properties. Takes the KITTI folder, the BDD folder, then any sets to re-save at quality 30."""

from collections import Counter
from pathlib import Path

import numpy as np
from altered import write_versions
from common import arguments, labels, load, names_it, print_row, run_all
from PIL import ImageOps

import stylediff

HALF = 400


def bdd_with_night(bdd, rng):
    """As many frames as leave 40% night without repeating one."""
    night = labels(bdd)["night"]
    return np.concatenate([night.has, rng.choice(night.lacks, len(night.has) * 3 // 2, replace=False)])


def shrunk_to_bdd(kitti, work):
    return stylediff.embed(
        write_versions(
            kitti.paths, work / "kitti-small", lambda image, _: ImageOps.fit(image, (128, 72)), suffix=".png"
        )
    )


def driving(kitti, bdd, seed):
    findings = stylediff.compare(kitti, bdd.take(bdd_with_night(bdd, np.random.default_rng(seed)))).findings
    night = [names_it(finding, labels(bdd)["night"]) for finding in findings if finding.kind == "content"]
    sized = any(finding.name == "frame size" for finding in findings)
    return any(night[:3]), any(night), sized, ", ".join(finding.name for finding in findings)


def compression(clean, resaved, seed):
    rows = np.random.default_rng(seed).permutation(len(clean))
    findings = stylediff.compare(clean.take(rows[: len(rows) // 2]), resaved.take(rows[len(rows) // 2 :])).findings
    return findings[0].name == "JPEG compression", ", ".join(finding.name for finding in findings)


def print_runs(name, runs):
    commonest = Counter(names for *_, names in runs).most_common(1)[0][0]
    print_row(name, *np.mean([numbers for *numbers, _ in runs], axis=0), commonest)


if __name__ == "__main__":
    options = arguments(__doc__, seeds=20, work=Path("benchmark-data"))
    kitti, bdd, *_ = map(load, options.folders)
    print_row("KITTI", "Night in the top three content findings", "Night reported", "Frame size reported", "One run")
    for name, frames in [("cropped and shrunk", shrunk_to_bdd(kitti, options.work)), ("as it is", kitti)]:
        print_runs(name, run_all(driving, [(frames, bdd, seed) for seed in range(options.seeds)]))
    print_row("Set", "Compression first", "One run")
    for folder in options.folders[1:]:
        clean = load(folder).take(range(2 * HALF))
        table = write_versions(clean.paths, options.work / f"{folder.name}-q30", lambda image, _: image, quality=30)
        resaved = stylediff.embed(table)
        print_runs(folder.name, run_all(compression, [(clean, resaved, seed) for seed in range(options.seeds)]))
