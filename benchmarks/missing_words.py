"""With a label's names and every phrase near them out of the vocabulary, is it still found and shown?"""

from collections import Counter

import numpy as np
from common import NAMES, arguments, labels, load, plant, print_row, run_all, share

from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.siglip import SiglipTextEncoder
from stylediff.features.space import Space
from stylediff.features.vocabulary import load_vocabulary
from stylediff.tasks.compare.compare import CompareOptions, compare_sets

NEAR = 0.35


def without(vocabulary, label):
    names = np.isin(vocabulary.axes.names, [name for side in NAMES[label.name].values() for name in side])
    return vocabulary.take(np.flatnonzero((vocabulary.meanings @ vocabulary.meanings[names].T).max(axis=1) < NEAR))


def run(images, label, vocabulary, seed):
    rows_a, rows_b = plant(label, *((0.05, 0.3) if label.is_class else (0.25, 0.75)), 500, np.random.default_rng(seed))
    a, b = images.take(rows_a), images.take(rows_b)
    found = compare_sets(a, b, Space(vocabulary.axes, vocabulary), CompareOptions()).findings
    first = next((finding for finding in found if finding.kind == "content"), None)
    if first is None:
        return False, 0.0, False, "-"
    of_b = first.examples.high if first.more_in == "b" else first.examples.low
    return True, share(label, rows_b[[example.row for example in of_b]]), not first.named, first.name


if __name__ == "__main__":
    options = arguments(__doc__, seeds=5)
    print_row("Label", "Found", "B's examples with the label", "Unnamed", "Commonest name")
    for folder in options.folders:
        images, everything = load(folder), []
        for label in (label for label in labels(images).values() if label.name in NAMES):
            vocabulary = without(load_vocabulary(SiglipTextEncoder(Checkpoint())), label)
            runs = run_all(run, [(images, label, vocabulary, seed) for seed in range(options.seeds)])
            everything.append(np.mean([numbers for *numbers, _ in runs], axis=0))
            print_row(label.name, *everything[-1], Counter(name for *_, name in runs).most_common(1)[0][0])
        print_row(f"**{folder.name}**", *np.mean(everything, axis=0), "")
