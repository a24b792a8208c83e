"""Measures an encoder's Calibration on labelled sets, and prints it for encoders/siglip.py.

Each folder has a labels.csv, as for the benchmarks, and each label is read by its first name in names.toml. Only
every other image is used.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

from common import NAMES, arguments, labels, load

from stylediff.encoders.choose import text_encoder
from stylediff.encoders.protocol import Calibration
from stylediff.encoders.spec import EncoderSpec
from stylediff.features.vocabulary import load_vocabulary
from stylediff.stats.mixture import fit_mixture
from stylediff.stats.proportions import area_under_curve

FEWEST, POOL = 15, 500
# Areas under the ROC curve at which the encoder sees a label clearly, and faintly.
CLEAR, FAINT = 0.95, 0.8


def measure(images, rng):
    """For each label: its area, mean score and mean match; and for pools with it, the separation and the miscount."""
    vocabulary = load_vocabulary(text_encoder(EncoderSpec(), images.encoder))
    for label in (label for label in labels(images).values() if label.name in NAMES and len(label.has) >= FEWEST):
        phrase = vocabulary.axes.names.index(NAMES[label.name]["with"][0])
        scores = images.vectors @ vocabulary.axes.directions[phrase]
        rows = np.concatenate([label.has, label.lacks])
        area = area_under_curve(scores[rows], np.isin(rows, label.has))
        pools = []
        for share in 0.05, 0.15, 0.3, 0.5:
            has = round(share * POOL)
            pool = np.sort(scores[[*rng.choice(label.has, has), *rng.choice(label.lacks, POOL - has)]])
            mixture = fit_mixture(pool[None])
            pools.append((mixture.separation[0], abs(np.mean(pool > mixture.cut[0]) - share)))
        yield (area, scores[label.has].mean(), (images.vectors[label.has] @ vocabulary.meanings[phrase]).mean()), pools


def least_separation(pools, right):
    """From which this part of the counts are within 5 points of the labels."""
    separations, errors = pools[np.argsort(-pools[:, 0])].T
    return separations[np.flatnonzero(np.cumsum(errors <= 0.05) >= right * np.arange(1, len(errors) + 1))[-1]]


if __name__ == "__main__":
    options, rng = arguments(__doc__, detail="fast", model=""), np.random.default_rng(0)
    sets = (load(folder, detail=options.detail, model=options.model or None) for folder in options.folders)
    measured = [each for images in sets for each in measure(images.take(range(0, len(images), 2)), rng)]
    levels, pools = np.array([each for each, _ in measured]), np.concatenate([each for _, each in measured])
    present = np.quantile(levels[levels[:, 0] > CLEAR, 1:], 0.02, axis=0)
    faint = np.quantile(levels[levels[:, 0] > FAINT, 1:], 0.1, axis=0)
    numbers = (
        *present,
        *faint,
        np.quantile(levels[:, 2], 0.75),
        least_separation(pools, 0.7),
        least_separation(pools, 0.8),
    )
    print(f"{len(levels)} labels:", Calibration(*(round(float(number), 3) for number in numbers)))
