"""Blank images and copies, beside the tools that look only for those."""

import contextlib
import io
import shutil
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
from altered import augmented, near_copy
from common import print_row
from PIL import Image

import stylediff
from jobs.timing import no_cached_vectors, seconds

SIZE, EACH = 200, 10
ALTERATIONS = {
    "saved again": lambda image, rng: image.resize((image.width // 2, image.height // 2)),
    "cropped": near_copy,
    "turned": augmented,
}


def write_sets(photos, folder):
    """B has blank images, and altered copies of some of A's. A file's name says which it is."""
    rng, (a, b) = np.random.default_rng(0), (folder / "a", folder / "b")
    for side, paths in (a, photos[:SIZE]), (b, photos[SIZE : 2 * SIZE - 4 * EACH]):
        side.mkdir(parents=True)
        for number, path in enumerate(paths):
            shutil.copy(path, side / f"{side.name} {number}.jpg")
    for number in range(3 * EACH):
        name, alter = list(ALTERATIONS.items())[number % 3]
        alter(Image.open(photos[number]).convert("RGB"), rng).save(b / f"{name} {number}.jpg")
    for number in range(EACH):
        Image.fromarray(rng.integers(0, 3, (400, 400, 3), np.uint8)).save(b / f"blank {number}.jpg")
    return a, b


def ours(a, b):
    result = stylediff.compare(a, b)
    shares = [finding.share_b.value for finding in result.findings if finding.name == "blank images"]
    return round(sum(shares) * SIZE), result.in_both


def cleanvision(a, b):
    from cleanvision import Imagelab

    lab = Imagelab(filepaths=[str(path) for side in (a, b) for path in side.iterdir()])
    lab.find_issues(verbose=False)
    sets = [each for kind in ("exact", "near") for each in lab.info[f"{kind}_duplicates"]["sets"]]
    blank = lab.issues[lab.issues.is_low_information_issue | lab.issues.is_dark_issue].index
    return sum("blank" in Path(path).name for path in blank), [(x, y) for each in sets for x in each for y in each]


def imagededup(a, b):
    # Its hashes need no network, and its networks need torchvision.
    sys.modules["imagededup.methods.cnn"] = sys.modules["imagededup.utils.models"] = MagicMock()
    from imagededup.methods import PHash

    hasher = PHash(verbose=False)
    found = hasher.find_duplicates(encoding_map=hasher.encode_images(a) | hasher.encode_images(b))
    return None, [(name, other) for name, others in found.items() for other in others]


def health_and_copies(photos, work):
    a, b = write_sets(photos, work / "health")
    print_row(
        f"{SIZE} a side", "Time", f"Blank, of {EACH}", *(f"Copies: {name}" for name in ALTERATIONS), "Other pairs"
    )

    def row(name, tool, repeats):
        results = []
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            took = seconds(lambda: results.append(tool(a, b)), repeats)
        blank, pairs = results[0]
        names = {tuple(Path(path).stem.rpartition(" ")[::2] for path in pair) for pair in pairs}
        across = [(first[1], *second) for first, second in names if first[0] == "a" != second[0]]
        right = [kind for original, kind, number in across if kind != "b" and number == original]
        counts = [right.count(kind) for kind in ALTERATIONS]
        print_row(name, f"{took:.2f} s", "" if blank is None else blank, *counts, len(across) - sum(counts))

    with no_cached_vectors():
        row("stylediff, cold", ours, 1)
        row("stylediff, warm", ours, 2)
    row("cleanvision", cleanvision, 2)
    row("imagededup, PHash", imagededup, 2)
