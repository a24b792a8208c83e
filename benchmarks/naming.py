"""Is the planted attribute named, and are its shares right? 25% against 75%, or for classes 5% against 30%."""

import numpy as np
from common import NAMES, arguments, labels, load, names_it, plant, print_row, run_all, share

import stylediff


def run(images, label, seed):
    rows_a, rows_b = plant(label, *((0.05, 0.3) if label.is_class else (0.25, 0.75)), 500, np.random.default_rng(seed))
    findings = stylediff.compare(images.take(rows_a), images.take(rows_b)).findings
    right = [names_it(finding, label) for finding in findings]
    related = any(name in NAMES[label.name]["with"] for finding in findings[:3] for name in finding.related)
    error = covered = np.nan
    if any(right) and findings[right.index(True)].share_a:
        finding = findings[right.index(True)]
        true = np.array([share(label, rows_a), share(label, rows_b)])
        true = true if finding.more_in == "b" else 1 - true
        stated = list(zip((finding.share_a, finding.share_b), true, strict=True))
        error = np.mean([abs(estimate.value - value) for estimate, value in stated])
        covered = np.mean([estimate.low <= value <= estimate.high for estimate, value in stated])
    content = sum(finding.kind == "content" for finding in findings)
    return any(right[:1]), any(right[:3]), any(right[:3]) or related, content, error, covered


def summary(runs):
    error = np.nanmedian(runs[:, 4]) if np.isfinite(runs[:, 4]).any() else np.nan
    return *runs[:, :4].mean(axis=0), error, np.nanmean(runs[:, 5]) if np.isfinite(error) else np.nan


if __name__ == "__main__":
    options = arguments(__doc__, seeds=10, first_seed=100, detail="fast")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print_row("Label", "First", "Top three", "Or among related", "Content findings", "Median share error", "Covered")
    everything = []
    for folder in options.folders:
        images = load(folder, detail=options.detail)
        nameable = [label for label in labels(images).values() if label.name in NAMES]
        runs = np.array(run_all(run, [(images, label, seed) for label in nameable for seed in seeds]), float)
        for label, part in zip(nameable, np.split(runs, len(nameable)), strict=True):
            print_row(label.name, *summary(part))
        print_row(f"**{folder.name}**, {len(nameable)} labels", *summary(runs))
        everything.append(runs)
    print_row("**all**", *summary(np.vstack(everything)))
