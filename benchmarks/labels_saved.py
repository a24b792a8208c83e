"""Points of accuracy that labelled picks add on unseen field data, and how many random labels add as much.

Takes the Office-Caltech, clothing, leaves and steel folders, and a folder with a folder of frames for each clip.
Finished runs are kept in --work, so a stopped one resumes.
"""

import json
from pathlib import Path

import numpy as np
from classifier import ridge_accuracy, tuned_accuracy
from common import arguments, print_row, run_all
from labelling_gaps import settings

import stylediff
from stylediff.base.arrays import unit_rows
from stylediff.tasks.select.baselines import BASELINES

BUDGETS, PEER_BUDGETS = (10, 30, 100, 300, 1000), (10, 30, 100)
RANDOM_BUDGETS, RANDOM_DRAWS = (10, 20, 30, 45, 60, 90, 100, 150, 200, 290, 300, 600, 1000), 5
TUNED = "leaves, two classes"


def peer_picks(dev, pool):
    """By method and budget. Every peer sees the vectors that `auto` does, centred and at unit length."""
    from skactiveml.pool import MaxHerding, ProbCover, TypiClust

    both = np.vstack([dev, pool])
    both = unit_rows(both - both.mean(axis=0))
    known = np.r_[np.zeros(len(dev)), np.full(len(pool), np.nan)]

    def query(strategy, k):
        return strategy.query(both, known, batch_size=k) - len(dev)

    most = max(PEER_BUDGETS)
    # FID greedy would take minutes a run on all 768 dimensions.
    reduced = both @ np.linalg.eigh(both.T @ both)[1][:, -128:]
    ordered = {
        name: method(*np.split(reduced if name == "fid-greedy" else both, [len(dev)]), most)
        for name, method in BASELINES.items()
        if name != "random"
    }
    ordered["MaxHerding"] = query(MaxHerding(metric_dict={"gamma": 1}, random_state=0), most)
    ordered["ProbCover"] = query(ProbCover(n_classes=10, random_state=0), most)
    picks = {name: {k: rows[:k] for k in PEER_BUDGETS} for name, rows in ordered.items()}
    return {**picks, "TypiClust": {k: query(TypiClust(random_state=0), k) for k in PEER_BUDGETS}}


def auto_picks(setting, dev, pool, k):
    return np.array(stylediff.select(setting.images.take(dev), setting.images.take(pool), k).indices)


def gains(setting, seed, group):
    """By method and budget, for the group 'auto' or 'peers'."""
    kept = options.work / "labels-saved" / f"{group} {setting.name} {seed}.json"
    if not kept.exists():
        dev, pool, test = setting.draw(seed)
        before = ridge_accuracy(setting.gram, setting.classes, dev, test)

        def gain(rows):
            return ridge_accuracy(setting.gram, setting.classes, np.r_[dev, pool[rows]], test) - before

        if group == "auto":
            budgets = [k for k in BUDGETS if k <= len(pool)]
            rows = auto_picks(setting, dev, pool, budgets[-1])
            found = {"auto": {k: gain(rows[:k]) for k in budgets}}
        else:
            picks = peer_picks(setting.images.vectors[dev], setting.images.vectors[pool])
            found = {name: {k: gain(rows) for k, rows in by_k.items()} for name, by_k in picks.items()}
            draws = [np.random.default_rng([seed, draw]).permutation(len(pool)) for draw in range(RANDOM_DRAWS)]
            found["random"] = {k: np.mean([gain(rows[:k]) for rows in draws]) for k in RANDOM_BUDGETS if k <= len(pool)}
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(found))
    return {(name, int(k)): value for name, by_k in json.loads(kept.read_text()).items() for k, value in by_k.items()}


def mean_gains(setting):
    assert setting.gram is not None  # Before the processes fork.
    runs = run_all(gains, [(setting, seed, group) for group in ("peers", "auto") for seed in range(options.seeds)])
    return {key: np.mean([run[key] for run in runs if key in run]) for key in {key: 0 for run in runs for key in run}}


def print_tables(results):
    def mean(method, k, chosen=results):
        return np.mean([results[each][method, k] for each in chosen])

    shared = [k for k in RANDOM_BUDGETS if all(("random", k) in each for each in results.values())]
    curve = [0, *(mean("random", k) for k in shared)]
    print_row("Method", *(f"k = {k}" for k in PEER_BUDGETS), *(f"Random labels worth {k}" for k in PEER_BUDGETS))
    for method in dict.fromkeys(name for name, _ in next(iter(results.values()))):
        gained = [mean(method, k) for k in PEER_BUDGETS]
        print_row(
            method, *(f"{each:.1f}" for each in gained), *np.interp(gained, curve, [0, *shared]).round().astype(int)
        )
    print_row("Gap", "Setting", *(f"k = {k}: auto / random" for k in BUDGETS))
    for setting, found in results.items():
        cells = (f"{found['auto', k]:.1f} / {found['random', k]:.1f}" if ("auto", k) in found else "" for k in BUDGETS)
        print_row(setting.kind, setting.name, *cells)


def print_tuned(setting, k=30):
    print_row("Fine-tuned: no picks", f"{k} random", f"{2 * k} random", f"{k} by auto")
    for seed in range(options.tuned_seeds):
        dev, pool, test = setting.draw(seed)
        added = pool[:0], pool[:k], pool[: 2 * k], pool[auto_picks(setting, dev, pool, k)]
        paths = setting.images.paths
        print_row(
            *(f"{tuned_accuracy(paths, setting.classes, np.r_[dev, rows], test, options.work):.1f}" for rows in added)
        )


if __name__ == "__main__":
    options = arguments(__doc__, seeds=6, tuned_seeds=3, work=Path("benchmark-data"))
    every = settings(*options.folders, options.work)
    if options.seeds:
        print_tables({setting: mean_gains(setting) for setting in every})
    print_tuned(next(setting for setting in every if setting.name == TUNED))
