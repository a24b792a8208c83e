"""How much of the gain in accuracy do 500 picks from 50,000 keep, if only a random 10,000 are embedded?

No labelled set is that large, so the sets are simulated: each row is a random blend of eight photos of one class, in
the encoder's vectors and the classifier's features alike. The classifier is tested on other, real photos.
Takes the clothing folder.
"""

from pathlib import Path

import numpy as np
from classifier import probe_features
from common import arguments, load, print_row, run_all
from labelling_gaps import CLOTHING_USED, COMMON
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

import stylediff
from stylediff.base.arrays import unit_rows
from stylediff.data.items import Table
from stylediff.embedding.sample import SEARCH_LIMIT
from stylediff.tasks.select.coverage import coverage

REAL, DEV, K, BLENDED, TEST_SHARE = 50_000, 3000, 500, 8, 0.35
# The classes that the development set lacks, and the share of each in the real set.
SETTINGS = [
    (["Shoes", "Dress", "Shorts"], 0.1),
    (["Shoes", "Dress", "Shorts"], 0.007),
    (["Shoes", "Hat"], 0.003),
    (["Shoes", "Hat"], 0.0004),
]


def blends(rows, wanted, rng):
    """One for each of the `wanted` classes, from these rows. They have their class's mean and covariance."""
    made = [np.empty((len(wanted), kind.shape[1]), np.float32) for kind in kinds]
    for name in np.unique(wanted):
        own, count = rows[classes[rows] == name], np.count_nonzero(wanted == name)
        weights = rng.normal(0, BLENDED**-0.5, count * BLENDED).astype(np.float32)
        places = np.repeat(range(count), BLENDED), rng.integers(len(own), size=len(weights))
        mix = csr_array((weights, places), shape=(count, len(own)))
        for kind, result in zip(kinds, made, strict=True):
            result[wanted == name] = kind[own].mean(axis=0) + mix @ (kind[own] - kind[own].mean(axis=0))
    return made


def run(missing, share, seed):
    rng, names = np.random.default_rng(seed), np.unique(classes)
    test, rest = np.split(rng.permutation(len(images)), [int(TEST_SHARE * len(images))])
    lacking = np.isin(names, missing)
    in_dev = rng.choice(names[~lacking], DEV)
    in_real = rng.choice(names, REAL, p=np.where(lacking, share, (1 - share * len(missing)) / (~lacking).sum()))
    dev, real = (blends(rest, wanted, rng) for wanted in (in_dev, in_real))

    def embedded(vectors):
        table = Table("set", None, np.arange(len(vectors)))
        return stylediff.Embedding(table, unit_rows(vectors), encoder=images.encoder)

    def accuracies(rows):
        """Of a ridge probe, as a mean over the classes: with all labels weighed alike, and with all classes."""
        x, y = unit_rows(np.vstack([dev[1], real[1][rows]])), np.concatenate([in_dev, in_real[rows]])[:, None] == names
        scores = []
        for weights in np.ones(len(x)), y @ (len(x) / y.any(axis=0).sum() / y.sum(axis=0).clip(1)):
            probe = Ridge(0.3).fit(x, y, weights.astype(np.float32))
            right = names[probe.predict(unit_rows(kinds[1][test])).argmax(axis=1)] == classes[test]
            scores.append(100 * np.mean([right[classes[test] == name].mean() for name in names]))
        return np.array(scores)

    have, whole = embedded(dev[0]), embedded(real[0])
    picks = [stylediff.select(have, whole, K).indices]
    sampled = stylediff.select(have, whole, K, sample=SEARCH_LIMIT)
    picks += sampled.indices, rng.permutation(REAL)[:K]
    gains = np.transpose([accuracies(rows) for rows in picks] - accuracies(test[:0])).ravel()
    true = coverage(have.vectors, whole.vectors, np.array(sampled.indices))
    return *gains, 100 * abs(np.subtract(sampled.coverage.picks, true.picks)).max()


if __name__ == "__main__":
    options = arguments(__doc__, seeds=4, settings=list(range(len(SETTINGS))), work=Path("benchmark-data"))
    images = load(options.folders[0]).take(range(CLOTHING_USED))
    images = images.take(np.isin(images.columns["label"].cells, COMMON))
    classes, features = images.columns["label"].cells, probe_features(images, options.work)
    kinds = [images.vectors, features - features.mean(axis=0)]
    gains = (f"{probe}: {way}" for probe in ("Plain", "Balanced") for way in ("from all", "from the sample", "random"))
    print_row("Missing", "Share", *gains, "Largest error of the coverage, in points")
    for setting in (SETTINGS[index] for index in options.settings):
        runs = run_all(run, [(*setting, seed) for seed in range(options.seeds)])
        print_row(", ".join(setting[0]), f"{setting[1]:.2%}", *np.mean(runs, axis=0))
        print_row("", "standard error", *np.std(runs, axis=0, ddof=1) / len(runs) ** 0.5)
