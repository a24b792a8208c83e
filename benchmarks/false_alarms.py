"""How often do two random parts of one set give any finding? Plain, as near-copies split by original, and by group."""

from pathlib import Path

import numpy as np
from altered import COPIES, near_copy, write_versions
from common import arguments, load, print_row, run_all

import stylediff

ORIGINALS = 500


def split(groups, size, rng):
    """Two sets of up to `size` images that share no group."""
    numbers = np.unique(groups, return_inverse=True)[1]
    places = rng.permutation(numbers.max() + 1)[numbers]
    order = np.argsort(places, kind="stable")
    return [order[places[order] % 2 == side][:size] for side in (0, 1)]


def run(images, groups, group_by, size, seed):
    rows_a, rows_b = split(groups, size, np.random.default_rng(seed))
    result = stylediff.compare(images.take(rows_a), images.take(rows_b), group_by=group_by)
    return bool(result.findings), result.verdict == "inconclusive"


def grouped(folder):
    """The whole groups of all.csv where there is one, as many as the largest split needs."""
    if not (folder / "all.csv").exists():
        return load(folder)
    header, *rows = (folder / "all.csv").read_text().splitlines()
    rows.sort(key=lambda row: row.split(",")[1])
    table = options.work / f"{folder.name}-grouped.csv"
    table.write_text("\n".join([header, *(f"{folder.absolute()}/{row}" for row in rows[: ORIGINALS * COPIES])]))
    return stylediff.embed(table)


def setups(folder):
    images = load(folder)
    if "plain" in options.kinds:
        yield "plain", images, np.arange(len(images)), None
    if "copies" in options.kinds:
        table = write_versions(images.paths[:ORIGINALS], options.work / f"{folder.name}-copies", near_copy, COPIES)
        copies = stylediff.embed(table)
        yield "copies", copies, copies.columns["original"].cells.tolist(), None
    if "groups" in options.kinds and "group" in images.columns:
        images = grouped(folder)
        yield "groups", images, images.columns["group"].cells.tolist(), "group"


if __name__ == "__main__":
    options = arguments(
        __doc__, splits=200, sizes=[50, 500, 2000], kinds=["plain", "copies", "groups"], work=Path("benchmark-data")
    )
    options.work.mkdir(exist_ok=True)
    print_row("Set", "Split", *(f"{size:,} a side: alarms (inconclusive)" for size in options.sizes))
    alarms = []
    for folder in options.folders:
        for kind, *setup in setups(folder):
            runs = run_all(run, [(*setup, size, seed) for size in options.sizes for seed in range(options.splits)])
            counts = np.reshape(runs, (len(options.sizes), -1, 2)).sum(axis=1)
            print_row(folder.name, kind, *(f"{alarmed} ({undecided})" for alarmed, undecided in counts))
            alarms += [alarmed for alarmed, _ in runs]
    print(f"{sum(alarms)} alarms in {len(alarms):,} runs: {np.mean(alarms):.1%}")
