"""On a clothing set: do 200 a side with 5% against 40% shoes lead with footwear, and random halves with nothing?"""

import numpy as np
from common import arguments, labels, load, names_it, plant, print_row, run_all

import stylediff


def run(images, shoes, seed):
    rng = np.random.default_rng(seed)
    planted = stylediff.compare(*map(images.take, plant(shoes, 0.05, 0.4, 200, rng))).findings
    halves = stylediff.compare(*map(images.take, np.array_split(rng.permutation(len(images)), 2))).findings
    return bool(planted) and names_it(planted[0], shoes), bool(halves)


if __name__ == "__main__":
    options = arguments(__doc__, seeds=100)
    print_row("Set", "Footwear first, in B", "Halves with a finding")
    for folder in options.folders:
        images = load(folder)
        print_row(
            folder.name,
            *np.mean(run_all(run, [(images, labels(images)["Shoes"], seed) for seed in range(options.seeds)]), axis=0),
        )
