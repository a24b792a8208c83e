"""Writes altered versions of a labelled set, once, for the benchmarks that need them."""

import csv
from pathlib import Path

import numpy as np
from common import labels, load
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

import stylediff

COPIES = 10


def near_copy(image, rng):
    """A crop of 94% of each side at a random place, 15% darker to 15% brighter."""
    width, height = round(0.94 * image.width), round(0.94 * image.height)
    left, top = int(rng.integers(image.width - width + 1)), int(rng.integers(image.height - height + 1))
    return ImageEnhance.Brightness(image.crop((left, top, left + width, top + height))).enhance(rng.uniform(0.85, 1.15))


def augmented(image, rng):
    """Perhaps mirrored, turned by up to 15 degrees, and 25% darker to 25% brighter."""
    image = ImageOps.mirror(image) if rng.random() < 0.5 else image
    image = image.rotate(rng.uniform(-15, 15), Image.Resampling.BILINEAR)
    return ImageEnhance.Brightness(image).enhance(rng.uniform(0.75, 1.25))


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


def edges(image, rng):
    lines = image.convert("L").filter(ImageFilter.GaussianBlur(1)).filter(ImageFilter.FIND_EDGES)
    return ImageOps.invert(ImageOps.autocontrast(lines, cutoff=2)).convert("RGB")


def posterised(image, rng):
    return ImageOps.posterize(image.filter(ImageFilter.MedianFilter(5)), 2)


def night(image, rng):
    dark = (np.asarray(image) / 255) ** 1.8 * [70, 80, 115] + rng.normal(0, 4, (image.height, image.width, 3))
    return Image.fromarray(dark.clip(0, 255).astype(np.uint8))


def other_camera(image, rng):
    """Softer, warmer and noisier, with darker corners."""
    y, x = np.ogrid[-1 : 1 : image.height * 1j, -1 : 1 : image.width * 1j]
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(1))) * [1.1, 1, 0.8] * (1 - (x**2 + y**2) / 5)[..., None]
    return Image.fromarray((soft + rng.normal(0, 6, soft.shape)).clip(0, 255).astype(np.uint8))


RESTYLES = edges, posterised, night, other_camera
# How many images of a set are restyled, where not 400.
RESTYLED = {"clothing": 800, "coco": 200}


def restyled(folder, style, work):
    """The later images as they are, and the first ones restyled, each with their labels."""

    def alter(image, rng):
        image.thumbnail((320, 320))
        return style(image, rng)

    images, count = load(folder), RESTYLED.get(folder.name, 400)
    table = write_versions(images.paths[:count], work / f"{folder.name}-{style.__name__}", alter)
    rest = images.take(range(count, len(images)))
    return (rest, labels(rest)), (stylediff.embed(table), labels(images.take(range(count))))
