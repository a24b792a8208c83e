"""What one more batch of 1,000 images costs beside its embedding, in a long history.

python benchmarks/monitor_history.py clothing --mode Shoes --out FOLDER

The first run builds the history in FOLDER, which takes 1.6 GB. The second adds an ordinary batch and one with the mode,
whose vectors are cached, so that the time is all overhead.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import arguments, labels, load, print_row

import stylediff

SIZE = 1000


def command(*words, **environment):
    """Its exit status, seconds and peak memory in GB."""
    began = time.perf_counter()
    line = [sys.executable, "-m", "stylediff", *map(str, words)]
    child = subprocess.Popen(line, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), time.perf_counter() - began, usage.ru_maxrss / 2**20


def main():
    given = arguments(__doc__, mode="Shoes", out=Path("monitor-benchmark"), batches=365)
    images, rng = load(given.folders[0]), np.random.default_rng(0)
    mode = labels(images)[given.mode]
    ordinary = [rng.choice(mode.lacks, SIZE, replace=False) for _ in range(given.batches + 2)]

    def listed(name, rows):
        (path := given.out / f"{name}.txt").write_text("\n".join(os.path.abspath(images.path(row)) for row in rows))
        return path

    given.out.mkdir(parents=True, exist_ok=True)
    reference = listed("reference", ordinary[0])
    if not stylediff.Monitoring.stored_in(given.out):
        result = stylediff.monitor(reference, *map(images.take, ordinary[1:-1]), out=given.out)
        print_row("stored", len(result.batches), "alarms", sum(batch.alarm for batch in result.batches))
        return
    for name, rows in {"ordinary": ordinary[-1], "changed": [*ordinary[-1][100:], *mode.has[:100]]}.items():
        status, *costs = command("monitor", reference, listed(f"{name}-{time.time_ns()}", rows), "--out", given.out)
        print_row(name, "status", status, "seconds, GB", *costs)
    with tempfile.TemporaryDirectory() as cache:
        # The first call builds the graph, and the second shows the cost of starting.
        parts = np.split(ordinary[0][:105], [1, 3])
        lines = (["embed", listed("some", rows), "-o", given.out / "some.npz"] for rows in parts)
        _, start, whole = (command(*line, STYLEDIFF_CACHE=cache)[1] for line in lines)
        print_row("seconds to embed 1,000, from 100", (whole - start) * SIZE / (len(parts[2]) - len(parts[1])))


if __name__ == "__main__":
    main()
