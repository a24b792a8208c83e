"""Errors planted on an attribute, beside a harder class: is the attribute found, and are its images shown?

Each case is ATTRIBUTE/COLUMN=VALUE: a label of a folder's labels.csv, and the class that is harder.
"""

import time
from dataclasses import replace

import numpy as np
from common import arguments, labels, load, print_row, run_all
from domino import domino

import stylediff
from stylediff.data.items import Column

SHARE, ODDS = 0.1, 3
TOP_IMAGES, TOP_SLICES = 10, 3


def planted(images, case, seed):
    """Its table has only the class and the outcomes, so the attribute must be seen in the pictures."""
    name, column, hard = case.replace("=", "/").split("/")
    label, rng = labels(images)[name], np.random.default_rng(seed)
    parts = ((label.has, SHARE), (label.lacks, 1 - SHARE))
    rows = rng.permutation(
        np.concatenate([rng.choice(pool, round(options.size * share), False) for pool, share in parts])
    )
    classes = images.columns[column.lower()].cells[rows]
    has, is_hard = np.isin(rows, label.has), classes == hard
    odds = options.rate / (1 - options.rate) * ODDS**has * ODDS**is_hard
    wrong = rng.random(options.size) < odds / (1 + odds)
    # A cross-entropy: past log 2 for the errors.
    loss = np.logaddexp(0, np.where(wrong, 1, -2) * np.abs(rng.normal(0, 2, options.size)))
    cells = {"class": classes, "error": wrong.astype(int), "loss": loss, "shuffled_loss": rng.permutation(loss)}
    subset = images.take(rows)
    table = replace(subset.table, columns={key: Column.of(list(map(str, each))) for key, each in cells.items()})
    return replace(subset, table=table), has, is_hard, wrong


def precisions(result, images, has):
    """Of each slice in order: the share of its first ten pictures that have the attribute."""
    truth = dict(zip(images.paths, has, strict=True))
    shown = ([truth[each.path] for each in finding.examples.high[:TOP_IMAGES]] for finding in result.findings)
    return [int(sum(each)) / TOP_IMAGES for each in shown]


def run(folder, case, seed):
    images, has, is_hard, wrong = planted(load(folder), case, seed)
    began = time.perf_counter()
    result = stylediff.compare(images, split_by=options.target)
    between = time.perf_counter()
    slices = domino(images.vectors, is_hard.astype(int), (is_hard ^ wrong).astype(int), np.random.default_rng(seed))
    seconds = between - began, time.perf_counter() - between
    theirs = [has[np.argsort(-odds)[:TOP_IMAGES]].mean() for odds in slices]
    held = stylediff.compare(images, split_by=options.target, within="class")
    ours, within = precisions(result, images, has), precisions(held, images, has)
    if options.verbose:
        for each, found in (result, ours), (held, within):
            print(
                case, seed, [(f.name, f.within, f.slice.images, p) for f, p in zip(each.findings, found, strict=True)]
            )
    best = max(ours[:TOP_SLICES], default=0)
    return best > 0.5, max(within[:1], default=0) > 0.5, best, max(theirs[:TOP_SLICES]), max(theirs[:5]), *seconds


def false_alarm(folder, case, seed):
    images, *_ = planted(load(folder), case, seed)
    return bool(stylediff.compare(images, split_by="shuffled_loss", within="class" if seed % 2 else None).findings)


if __name__ == "__main__":
    options = arguments(
        __doc__, cases=["Eyeglasses/Young=0"], size=2000, runs=20, shuffles=100, rate=0.1, target="error", verbose=0
    )
    known = [
        (folder, case)
        for folder in options.folders
        for case in options.cases
        if case.split("/")[0] in labels(load(folder))
    ]
    print_row(
        "Case",
        "In top three",
        "First with within",
        "Top ten: ours",
        "Domino",
        "Domino, five slices",
        "Seconds: ours",
        "Domino",
    )
    means = []
    for folder, case in known if options.runs else ():
        means.append(np.mean(run_all(run, [(folder, case, seed) for seed in range(options.runs)]), axis=0))
        print_row(case, *means[-1].tolist())
    if means:
        print_row("All", *np.mean(means, axis=0).tolist())
    if options.shuffles:
        alarms = run_all(false_alarm, [(*known[seed // 2 % len(known)], seed) for seed in range(options.shuffles)])
        print(f"A shuffled loss: {sum(alarms)} alarms in {len(alarms)} runs, half of them with the class held fixed.")
