"""Clocks, and the set-up that jobs share."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from common import print_row

import stylediff
from stylediff.base.files import cache_folder

sys.path.append(str(Path(__file__).parents[2] / "tests"))


class Photos(list):
    """Paths in random order, with each one's class."""

    def __init__(self, paths, classes):
        super().__init__(paths)
        self.classes = np.array(classes)

    def embedded(self):
        return stylediff.embed(self[:2000])


def seconds(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments):
    return python("-m", "stylediff", *arguments)


def python(*arguments):
    """Seconds and peak MB of one process. A small parent keeps our own memory out of the figure."""
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "done = subprocess.run(sys.argv[1:], capture_output=True);"
        "assert done.returncode < 2 and b'Traceback' not in done.stderr, done.stderr;"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    took, peak = subprocess.check_output([sys.executable, "-c", measure, sys.executable, *map(str, arguments)]).split()
    return float(took), int(peak) * 1024 / 1e6


@contextmanager
def no_cached_vectors():
    """Another cache, which has the converted models of the usual one."""
    usual = cache_folder()
    with TemporaryDirectory() as folder, patch.dict(os.environ, STYLEDIFF_CACHE=folder):
        cache_folder().mkdir()
        for name in "models", "digests":
            (usual / name).mkdir(parents=True, exist_ok=True)
            (cache_folder() / name).symlink_to(usual / name)
        yield


@contextmanager
def busy_process():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def path_list(paths, file):
    file.write_text("\n".join(map(os.path.abspath, paths)))
    return file


def print_ratio(job, ours, peer, theirs, *remarks):
    print_row(job, f"{ours:.3g} s", f"{peer}: {theirs:.3g} s", f"{theirs / ours:.1f}x", *remarks)


def mixtures(images, count, share, rng):
    """Many vectors like those of real images, with this `share` from the upper half of the first component."""
    centred = images.vectors - images.vectors.mean(axis=0)
    high = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    chances = np.where(high, share, 1 - share)
    main, others = rng.choice(len(images), count, p=chances / chances.sum()), rng.integers(len(images), size=(3, count))
    vectors = images.vectors[main] + 0.6 * (centred[others[0]] + centred[others[1]] - centred[others[2]])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def stored_mixtures(images, count, share, path):
    return stored(images, mixtures(images, count, share, np.random.default_rng(count)), path)


def stored(images, vectors, path):
    """As if the encoder of `images` had made them."""
    from stylediff.embedding.vector_file import write_vectors

    write_vectors(replace(stylediff.Embedding.of_vectors(vectors, path.stem), encoder=images.encoder), path)
    return path
