"""Times each job beside its peer, in one run. Run it on an idle machine."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import print_row
from PIL import Image

import stylediff
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.checkpoint import HUB_ID, REVISION
from stylediff.images.sources import list_images


def seconds(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments):
    """Seconds and peak MB of one run of the command. A small parent keeps our own memory out of the figure."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", measure, sys.executable, "-m", "stylediff", *map(str, arguments)]
    )
    return time.perf_counter() - start, int(peak) * 1024 / 1e6


def forget_vectors(work):
    """Empty the cache of vectors, but leave the models converted."""
    for detail in "fast", "full":
        stylediff.embed([Image.new("RGB", (8, 8))], detail=detail)
    for path in work.rglob("vectors.sqlite*"):
        path.unlink()


def path_list(paths, file):
    file.write_text("\n".join(map(os.path.abspath, paths)))
    return file


def embedding(photos, work):
    import torch
    from transformers import AutoImageProcessor, SiglipVisionModel

    processor = AutoImageProcessor.from_pretrained(HUB_ID, revision=REVISION)
    model = SiglipVisionModel.from_pretrained(HUB_ID, revision=REVISION).eval()
    photos = photos[:1000]

    @torch.inference_mode()
    def peer(paths):
        for start in range(0, len(paths), 8):
            model(
                **processor([Image.open(path).convert("RGB") for path in paths[start : start + 8]], return_tensors="pt")
            )

    peer(photos[:8])
    peer_rate = len(photos) / seconds(lambda: peer(photos))
    print_row("transformers, float32", f"{peer_rate:.1f} images/s", "1x")
    for detail in "fast", "full":
        listed = path_list(photos, work / "photos.txt")
        for way, run in {
            "API": lambda detail=detail: stylediff.embed(photos, detail=detail),
            "command": lambda detail=detail, listed=listed: command(
                "embed", listed, "-o", work / "v.npz", "--detail", detail
            ),
        }.items():
            forget_vectors(work)
            rate = len(photos) / seconds(run)
            print_row(f"{detail}, {way}", f"{rate:.1f} images/s", f"{rate / peer_rate:.1f}x")


def distances(photos, work):
    import ot

    rng = np.random.default_rng(0)
    for n, m, width in (500, 500, 768), (5000, 5000, 6048), (20000, 7518, 2048):
        x, y = rng.standard_normal((n, width), np.float32), 1.1 * rng.standard_normal((m, width), np.float32)
        start = time.perf_counter()
        exact = ot.wasserstein_1d(x.astype(np.float64), y.astype(np.float64), p=2)
        peer = {
            "float64": time.perf_counter() - start,
            "float32": seconds(lambda x=x, y=y: ot.wasserstein_1d(x, y, p=2)),
        }
        for dtype, theirs in peer.items():
            given = x.astype(dtype), y.astype(dtype)
            ours = seconds(lambda given=given: stylediff.wasserstein(*given), repeats=3)
            error = np.abs(stylediff.wasserstein(*given, normalize=False) / exact - 1).max()
            shape = f"{n:,} against {m:,} x {width:,}, {dtype}"
            print_row(shape, f"{ours:.3f} s", f"POT {theirs:.2f} s", f"{theirs / ours:.0f}x", f"error {error:.0e}")


def second_run(photos, work):
    """B is the brighter half, so that there are findings to draw."""
    photos = sorted(photos[:4000], key=lambda path: np.mean(Image.open(path).convert("L").reduce(8)))
    lists = path_list(photos[:2000], work / "a.txt"), path_list(photos[2000:], work / "b.txt")
    forget_vectors(work)
    (first, first_peak), (second, second_peak) = (command("compare", *lists, "--out", work) for _ in range(2))
    print_row("first run", f"{first:.1f} s", f"{first_peak:.0f} MB")
    print_row("second run", f"{second:.2f} s, {second / first:.1%}", f"{second_peak:.0f} MB")
    print_row("second run, API", f"{seconds(lambda: stylediff.compare(*lists, out=work), 2):.2f} s", "")


def plain_kcenter(dev, real, k):
    lengths, dev_lengths = (np.einsum("ij,ij->i", part, part) for part in (real, dev))
    apart = lengths + np.concatenate(
        [(dev_lengths - 2 * part @ dev.T).min(axis=1) for part in np.array_split(real, 100)]
    )
    for _ in range(k):
        best = apart.argmax()
        apart = np.minimum(apart, lengths + lengths[best] - 2 * (real @ real[best]))


def selection(photos, work):
    """The large sets are mixtures of real vectors, with the first component's ends weighted differently."""
    from stylediff.covering.baselines import pwc
    from stylediff.embedding.vector_file import write_vectors

    images, rng = stylediff.embed(photos[:4000]), np.random.default_rng(0)
    centred = images.vectors - images.vectors.mean(axis=0)
    high = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    rows = [rng.choice(np.flatnonzero(high == end), 500, replace=False) for end in (False, True)]
    dev, real = images.take([*rows[0][:350], *rows[1][:150]]), images.take([*rows[0][350:], *rows[1][150:]])
    ours, theirs = (
        seconds(lambda m=method: stylediff.select(dev, real, 10, method=m), 3) for method in ("auto", "pwc")
    )
    alone = seconds(lambda: pwc(dev.vectors, real.vectors, 10), 3)
    print_row(
        "10 of 500 against 500",
        f"auto {ours:.2f} s",
        f"pwc {theirs:.2f} s ({alone:.2f} s to pick)",
        f"{theirs / ours:.1f}x",
    )

    large = []
    for name, count, share in ("dev", 20_000, 0.3), ("real", 200_000, 0.6):
        chances = np.where(high, share, 1 - share)
        main, others = (
            rng.choice(len(images), count, p=chances / chances.sum()),
            rng.integers(len(images), size=(3, count)),
        )
        vectors = images.vectors[main] + 0.6 * (centred[others[0]] + centred[others[1]] - centred[others[2]])
        large.append(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        write_vectors(Embedding(name, large[-1], np.arange(count), origin=images.origin), work / f"{name}.npz")
    ours, peak = command("select", work / "dev.npz", work / "real.npz", "-k", 2000)
    theirs = seconds(lambda: plain_kcenter(*large, 2000))
    print_row(
        "2,000 of 200,000 against 20,000",
        f"auto {ours:.1f} s, {peak:.0f} MB",
        f"NumPy k-center {theirs:.1f} s",
        f"{theirs / ours:.1f}x",
    )
    ours, peak = command("compare", work / "dev.npz", work / "real.npz", "--json")
    print_row("compare, the same sets", f"{ours:.1f} s, {peak:.0f} MB", "", "")


JOBS = {job.__name__: job for job in (embedding, distances, second_run, selection)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of 4,000 photos or more")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STYLEDIFF_CACHE"] = folder
        for name in options.jobs:
            print(f"\n{name}")
            JOBS[name](list(list_images(options.photos).pictures), Path(folder))
