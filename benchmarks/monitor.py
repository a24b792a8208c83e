"""monitor's false alarms over whole streams, and how soon it notices a mode. Batches have 100 images.

python benchmarks/monitor.py clothing --vary none label group
python benchmarks/monitor.py clothing --vary none --modes Shoes Hat

With `--vary COLUMN`, each batch has its own mix of that column's values, and the baseline is seven such batches.
Otherwise it is a reference of 1,000 images. This runs the detector, which decides whether a batch raises a new alarm.
"""

import numpy as np
from common import arguments, labels, load, print_row, run_all

from stylediff.api.spaces import space_of
from stylediff.encoders.spec import EncoderSpec
from stylediff.stats.sequential import LIMIT
from stylediff.tasks.monitor.baseline import Baseline
from stylediff.tasks.monitor.columns import Columns
from stylediff.tasks.monitor.pool import Pool

SIZE = 100
# Each value's odds in a batch are log-normal, with this deviation: a factor of two is common.
VARIATION = 0.6


class Simulation:
    """The baseline's images are in no batch. The others can come again in a later one."""

    def __init__(self, images, space, vary, seed, mode=None):
        self.images, self.rng = images, np.random.default_rng(seed)
        cells = np.zeros(len(images)) if vary == "none" else images.columns[vary].cells
        self.values = np.unique(cells, return_inverse=True)[1]
        self.left, parts = np.arange(len(images)) if mode is None else mode.lacks, []
        for _ in range(10 if vary == "none" else 7):
            parts.append(images.take(rows := self.draw(SIZE)))
            self.left = np.setdiff1d(self.left, rows)
        pool = Pool.of(parts, 0)
        self.columns = Columns(Baseline(pool, pool.batches), space)
        self.planted = None if mode is None else self.rng.permutation(mode.has)

    def draw(self, count):
        odds = self.rng.lognormal(0, VARIATION, self.values.max() + 1)[self.values[self.left]]
        return self.rng.choice(self.left, count, replace=False, p=odds / odds.sum())

    def first_alarm(self, batches, planted=0):
        """Counted from 1, or infinite."""
        detector = self.columns.detector(first=0)
        for batch in range(batches):
            rows = [*self.draw(SIZE - planted), *(self.planted[batch * planted :][:planted] if planted else ())]
            detector.add(self.columns.filled(self.columns.hits(self.images.take(rows)), SIZE))
            if detector.evidence().total > LIMIT:
                return batch + 1
        return np.inf


def null_run(*case):
    return Simulation(*case).first_alarm(50)


def mode_run(*case):
    simulation = Simulation(*case)
    return simulation.first_alarm(1, 15), simulation.first_alarm(10, 3)


def main():
    given = arguments(__doc__, vary=["none"], modes=[""], streams=200)
    for folder in given.folders:
        images = load(folder)
        space = space_of(images, images, EncoderSpec(), pca=False, phrases=())
        for vary in given.vary:
            cases = [(images, space, vary, 1000 + seed) for seed in range(given.streams)]
            for mode in filter(None, given.modes):
                label = labels(images)[mode]
                at_once, slowly = np.array(run_all(mode_run, [(*case, label) for case in cases])).T
                found = "15% at once", np.mean(at_once == 1), "3% in ten", np.mean(slowly <= 10)
                print_row(folder.name, vary, mode, *found, "median delay", np.median(slowly))
            if not any(given.modes):
                print_row(folder.name, vary, "ever alarm", np.mean(np.isfinite(run_all(null_run, cases))))


if __name__ == "__main__":
    main()
