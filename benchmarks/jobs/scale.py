"""Time and memory as the sets grow."""

import json
from itertools import pairwise

import numpy as np
from common import print_row
from PIL import Image

from jobs.timing import command, mixtures, no_cached_vectors, stored


def stored_vectors(photos, work):
    """1% of the larger set are near-copies of the smaller's, each moved by a fifth of the way to a random image."""
    images, times = photos.embedded(), []
    for size in 2_000, 20_000:
        rng = np.random.default_rng(size)
        a, b = mixtures(images, size, 0.3, rng), mixtures(images, 10 * size, 0.6, rng)
        planted = rng.choice(len(b), len(b) // 100, False)
        b[planted] = 0.8 * a[: len(planted)] + 0.2 * b[planted]
        files = stored(images, a, work / "a.npz"), stored(images, b, work / "b.npz")
        took, peak = command("compare", *files, "--out", work)
        times.append(took)
        listed = {int(pair["b"]) for pair in json.loads((work / "report.json").read_text())["in_both"]}
        copies = f"{len(listed & set(planted)):,} of {len(planted):,} copies, {len(listed - set(planted))} others"
        print_row(f"{size:,} against {10 * size:,}", f"{took:.1f} s, {took / times[0]:.1f}x", f"{peak:.0f} MB", copies)


def mapped_vectors(photos, work):
    images, files = photos.embedded(), (work / "a.npy", work / "b.npy")
    for file, share in zip(files, (0.3, 0.6), strict=True):
        matrix, rng = (
            np.lib.format.open_memmap(file, "w+", np.float32, (10**6, 768)),
            np.random.default_rng(int(10 * share)),
        )
        for part in np.split(matrix, 5):
            part[:] = mixtures(images, len(part), share, rng)
    took, peak = command("compare", *files, "--out", work)
    print_row("a million a side, from 6.1 GB of .npy", f"{took:.1f} s", f"{peak:.0f} MB, with the mapped pages in use")
    for file in files:
        file.unlink()


@no_cached_vectors()
def embedding_memory(photos, work):
    """With a tiny model of the default's width, so that many images take little time."""
    import conftest

    conftest.WIDTH, conftest.LAYERS = 768, 0
    model, rng = conftest.write_tiny_model(work / "tiny"), np.random.default_rng(0)
    (folder := work / "many").mkdir()

    for first, count in pairwise([0, 10, 5_000, 50_000]):
        for number in range(first, count):
            Image.fromarray(rng.integers(0, 256, (8, 8, 3), np.uint8)).save(folder / f"{number}.bmp")
        peak = command("embed", folder, "-o", work / "many.npz", "--model", model)[1]
        print_row(f"{count:,} images", f"{peak:.0f} MB")
