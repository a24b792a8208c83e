"""Is a mode that only B has found? It counts if a finding in the top three names it, or mostly shows it."""

import numpy as np
from common import NAMES, arguments, labels, load, names_it, plant, print_row, run_all, share

import stylediff

CASES = [(0.02, 1000), (0.01, 1000), (0.005, 2500)]


def run(images, label, rate, size, seed):
    rows_a, rows_b = plant(label, 0, rate, size, np.random.default_rng(seed))
    findings = stylediff.compare(images.take(rows_a), images.take(rows_b)).findings[:3]
    named = any(names_it(finding, label) for finding in findings)
    high_ends = [[example.row for example in finding.examples.high] for finding in findings if finding.more_in == "b"]
    return named or any(share(label, rows_b[rows]) > 0.5 for rows in high_ends), named, len(rows_a)


if __name__ == "__main__":
    options = arguments(__doc__, seeds=10, detail="fast", cases=3, labels=list(NAMES))
    cases = CASES[: options.cases]
    print_row("Mode", *(f"{rate:.1%} of {size:,}: found, named (images a side)" for rate, size in cases))
    everything = []
    for folder in options.folders:
        images = load(folder, detail=options.detail)
        for label in (label for label in labels(images).values() if label.name in options.labels):
            runs = run_all(run, [(images, label, *case, 100 + seed) for case in cases for seed in range(options.seeds)])
            everything.append(np.reshape(runs, (len(cases), -1, 3)).mean(axis=1))
            print_row(label.name, *(f"{found:.2f}, {named:.2f} ({size:.0f})" for found, named, size in everything[-1]))
    print_row("**all**", *(f"{found:.2f}, {named:.2f}" for found, named, _ in np.mean(everything, axis=0)))
