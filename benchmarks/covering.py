"""The paper's Table 1: the share of 10 picks that have the label that the development set lacks."""

import numpy as np
from common import arguments, labels, load, plant, print_row, run_all, share

import stylediff
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.siglip import SiglipTextEncoder
from stylediff.features.axes import Axes
from stylediff.features.vocabulary import load_vocabulary
from stylediff.tasks.select.baselines import BASELINES
from stylediff.tasks.select.endpoint import endpoint

K = 10
SHARES = np.linspace(0, 0.5, 11)
QUICK = ["auto", "endpoint", "endpoint unnormalised", "lof", "kcenter", "random"]
SLOW = ["pwc", "fid-greedy"]


def picks(method, words, features, dev, real):
    if method == "auto":
        return [pick.row for pick in stylediff.select(words.take(dev), words.take(real), K).picks]
    if method.startswith("endpoint"):
        return endpoint(words.vectors[dev], words.vectors[real], K, WORD_AXES, method == "endpoint")[0]
    return BASELINES[method](features.vectors[dev], features.vectors[real], K)


def split(label, seed, step, flipped):
    p, rng = SHARES[step], np.random.default_rng([seed, step, flipped])
    return plant(label, *((1 - p, p) if flipped else (p, 1 - p)), options.size, rng)


def run(words, features, label, seed, step, flipped):
    """The slow methods run on the first seeds, at every third share, the polarities starting one share apart."""
    dev, real = split(label, seed, step, flipped)
    with_slow = seed < options.slow_seeds and step % 3 == 1 + flipped
    scores = np.full(len(QUICK + SLOW), np.nan)
    for column, method in enumerate(QUICK + SLOW * with_slow):
        scores[column] = abs(flipped - share(label, real[picks(method, words, features, dev, real)]))
    return scores


def in_stylespace(styles, label, seed, step, flipped):
    dev, real = split(label, seed, step, flipped)
    channels = Axes(range(styles.vectors.shape[1]))
    ends = (
        endpoint(styles.vectors[dev], styles.vectors[real], K, channels, normalize)[0] for normalize in (True, False)
    )
    return [abs(flipped - share(label, real[rows])) for rows in ends]


def print_stylespace(styles):
    print_row("Label", "endpoint", "endpoint unnormalised")
    rows = []
    for label in labels(styles).values():
        if min(len(label.has), len(label.lacks)) >= options.size:
            rows.append(np.mean(run_all(in_stylespace, [(styles, label, *trial) for trial in trials]), axis=0))
            print_row(label.name, *rows[-1])
    print_row("**all**", *np.mean(rows, axis=0))


if __name__ == "__main__":
    options = arguments(__doc__, seeds=10, slow_seeds=1, size=500, features="hf:microsoft/resnet-50", stylespace="")
    WORD_AXES = load_vocabulary(SiglipTextEncoder(Checkpoint())).axes
    trials = [(seed, step, flipped) for seed in range(options.seeds) for step in range(11) for flipped in (0, 1)]
    for folder in options.folders:
        if options.stylespace:
            print_stylespace(load(folder, space=f"stylegan:{options.stylespace}"))
            continue
        words, features = load(folder), load(folder, space=options.features)
        print_row("Label", *QUICK, "auto, on the slow methods' runs", *SLOW)
        rows, wins = [], 0
        for label in labels(words).values():
            if min(len(label.has), len(label.lacks)) >= options.size:
                runs = np.array(run_all(run, [(words, features, label, *trial) for trial in trials]))
                quick, slow = runs[:, : len(QUICK)].mean(axis=0), runs[np.isfinite(runs[:, -1])].mean(axis=0)
                rows.append([*quick, slow[0], *slow[len(QUICK) :]])
                wins += quick[0] > max(quick[3:5]) and slow[0] > max(slow[len(QUICK) :])
                print_row(label.name, *rows[-1])
        print_row(f"**{folder.name}**", *np.mean(rows, axis=0))
        print(f"auto beats all four baselines on {wins} of {len(rows)} labels")
