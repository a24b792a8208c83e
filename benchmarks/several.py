"""Do three independent differences give three findings in the top five? Takes CelebA and clothing."""

import numpy as np
from common import arguments, labels, load, names_it, plant_several, print_row, run_all
from sklearn.metrics import roc_auc_score

import stylediff

TRIPLES = [
    ("Smiling", "Eyeglasses", "Wearing_Hat"),
    ("Smiling", "Male", "Black_Hair"),
    ("Bangs", "Mouth_Slightly_Open", "Blond_Hair"),
    ("Shoes", "Dress", "Shorts"),
    ("Hat", "Pants", "Shirt"),
    ("Skirt", "Outwear", "Polo"),
]


def run(images, planted, seed):
    shares = [[0.03] * 3, [0.18] * 3] if planted[0].is_class else [[0.05] * 3, [0.35] * 3]
    rows_a, rows_b = plant_several(planted, shares, 500, np.random.default_rng(seed))
    findings = stylediff.compare(images.take(rows_a), images.take(rows_b), top=5).findings
    truth = [np.isin([*rows_a, *rows_b], label.has) for label in planted]
    follows = np.array([[separation(finding, has) for has in truth] for finding in findings]).reshape(-1, 3)
    separate = len(set(follows.argmax(axis=1)[follows.max(axis=1) > 0.75])) == 3
    return separate, all(any(names_it(finding, label) for finding in findings) for label in planted)


def separation(finding, has):
    """The area under the curve of the finding's axis, read in B's direction, for a label."""
    return roc_auc_score(
        has, np.concatenate([finding.profile.a, finding.profile.b]) * (1 if finding.more_in == "b" else -1)
    )


if __name__ == "__main__":
    options = arguments(__doc__, seeds=20)
    print_row("Planted", "Each has a finding that follows it", "All three named")
    everything = []
    for folder in options.folders:
        images = load(folder)
        known = labels(images)
        for triple in (triple for triple in TRIPLES if set(triple) <= set(known)):
            planted = [known[name] for name in triple]
            runs = np.array(run_all(run, [(images, planted, seed) for seed in range(options.seeds)]))
            print_row(", ".join(triple), *runs.mean(axis=0))
            everything += runs.tolist()
    print_row("**all**", *np.mean(everything, axis=0))
