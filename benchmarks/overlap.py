"""Are altered copies counted as in both sets, and look-alikes not? Each folder is split at random.

The pairs that were not planted, and are not exact, are drawn side by side in the work folder, to be looked at.
"""

from pathlib import Path

import numpy as np
from altered import augmented, near_copy, write_versions
from common import arguments, print_row
from PIL import Image

import stylediff

CELL = 160


def turned(image, rng):
    return image.rotate(rng.uniform(-15, 15), Image.Resampling.BILINEAR)


def quarter_turned(image, rng):
    return image.rotate(90 * rng.integers(1, 4), expand=rng.random() < 0.5)


def draw_pairs(pairs, file):
    sheet = Image.new("RGB", (9 * CELL, CELL * max(1, -(-len(pairs) // 4))), "white")
    for number, pair in enumerate(pairs):
        for side, path in enumerate(pair):
            place = number % 4 * 9 * CELL // 4 + side * CELL, number // 4 * CELL
            sheet.paste(Image.open(path).convert("RGB").resize((CELL - 2,) * 2), place)
    sheet.save(file)


if __name__ == "__main__":
    options, alterations = (
        arguments(__doc__, copies=60, work=Path("benchmark-data")),
        (turned, quarter_turned, augmented, near_copy),
    )
    print_row("Set", *(alter.__name__ for alter in alterations), "Other pairs: exact, not exact")
    for folder in options.folders:
        images, name = stylediff.embed(folder), folder.resolve().name
        a, b = (
            images.take(np.sort(rows)).paths
            for rows in np.array_split(np.random.default_rng(1).permutation(len(images)), 2)
        )
        originals = a[:: len(a) // options.copies][: options.copies]
        tables = [write_versions(originals, options.work / f"{name}-{alter.__name__}", alter) for alter in alterations]
        copies = [stylediff.embed(table).paths for table in tables]
        found = [{copy for _, copy in stylediff.compare(a, [*b, *each]).in_both} for each in copies]
        others = stylediff.compare(a, b).in_both
        inexact = [pair for pair in others if len({Image.open(path).tobytes() for path in pair}) > 1]
        draw_pairs(inexact[:: -(-len(inexact) // 40) or 1], options.work / f"{name}-pairs.png")
        shares = (f"{len(listed & set(each)) / len(each):.0%}" for listed, each in zip(found, copies, strict=True))
        print_row(name, *shares, f"{len(others) - len(inexact)}, {len(inexact)}")
