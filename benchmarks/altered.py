"""Writes altered versions of a labelled set, once, for the benchmarks that need them."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

COPIES = 10


def near_copy(image, rng):
    """A crop of 94% of each side at a random place, 15% darker to 15% brighter."""
    width, height = round(0.94 * image.width), round(0.94 * image.height)
    left, top = rng.integers(image.width - width + 1), rng.integers(image.height - height + 1)
    return ImageEnhance.Brightness(image.crop((left, top, left + width, top + height))).enhance(rng.uniform(0.85, 1.15))


def write_versions(paths, folder, alter, versions=1, suffix=".jpg", quality=92):
    """Return a CSV of `versions` altered files per path, in order, with each one's `original`."""
    table = Path(folder) / "labels.csv"
    if table.exists():
        return table
    table.parent.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    rows = [["file", "original"]]
    for original, path in enumerate(paths):
        image = Image.open(path).convert("RGB")
        for version in range(versions):
            rows.append([f"{original:05}_{version}{suffix}", original])
            alter(image, rng).save(table.parent / rows[-1][0], quality=quality)
    with table.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return table
