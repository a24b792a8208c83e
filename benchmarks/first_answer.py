"""How long until a cold `compare` has written a report that names a 25-point difference?

The sets repeat the folder's images, each file with other last bytes so that all are new. Ctrl-C then ends the run.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import NAMES, arguments, print_row

import stylediff
from stylediff.base.files import cache_folder
from stylediff.data.readers import read_table

SHARES, TIMED, PER_FOLDER = (0.05, 0.3), 100, 5000


def write_sets(folder, label, count, work):
    table, rng = read_table(folder / "labels.csv"), np.random.default_rng(0)
    column = table.columns.get(label.lower())
    has = column.cells == "1" if column else table.columns["label"].cells == label
    halves = np.array_split(rng.permutation(len(table)), 2)
    sets = [work / f"first-answer-{folder.name}-{label}-{count}" / side for side in "ab"]
    for target, half, share in zip(sets, halves, SHARES, strict=True):
        if not target.exists():
            chances = np.where(has[half], share / has[half].sum(), (1 - share) / (~has[half]).sum())
            for index, row in enumerate(rng.choice(half, count // 2, p=chances)):
                path = target / f"{index // PER_FOLDER:02}" / f"{index:06}.jpg"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(Path(table.file_of(row)).read_bytes() + index.to_bytes(4))
    return sets


def empty_cache(folder, models):
    """It has the converted model, and no vectors."""
    os.environ["STYLEDIFF_CACHE"] = str(folder)
    cache_folder().mkdir(parents=True)
    (cache_folder() / "models").symlink_to(models)


def seconds_per_image(paths):
    """Without the start, and without listing."""
    stylediff.embed(paths[:2])
    seconds = []
    for part in paths[2:12], paths[12 : 22 + TIMED]:
        began = time.perf_counter()
        stylediff.embed(part)
        seconds.append(time.perf_counter() - began)
    return (seconds[1] - seconds[0]) / TIMED


def first_naming(sets, out):
    def names_it():
        findings = json.loads(report.read_text())["findings"] if report.exists() else []
        return any(finding["name"] in NAMES[options.label]["with"] for finding in findings)

    report, began = out / "report.json", time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "stylediff", "compare", *sets, "--out", out]) as command:
        while command.poll() is None and not names_it():
            time.sleep(0.1)
        seconds = time.perf_counter() - began
        command.send_signal(signal.SIGINT)
    left = json.loads(report.read_text())
    return seconds, left["a"]["images"] + left["b"]["images"], command.returncode, left["provisional"]


if __name__ == "__main__":
    options = arguments(__doc__, label="Smiling", sizes=[10_000, 200_000], work=Path("benchmark-data"))
    models = cache_folder() / "models"
    print_row("Images", "Seconds", "As long as embedding", "Images in the report", "Exit status", "Provisional")
    for size in options.sizes:
        sets = write_sets(options.folders[0], options.label, size, options.work)
        with TemporaryDirectory() as scratch:
            empty_cache(Path(scratch, "for the rate"), models)
            each = seconds_per_image(sorted(sets[0].glob("00/*")))
            empty_cache(Path(scratch, "for the run"), models)
            seconds, *rest = first_naming(sets, Path(scratch, "report"))
        print_row(size, seconds, round(seconds / each), *rest)
