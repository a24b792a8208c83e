"""Development and field sets with each kind of gap, for the benchmark of labels saved."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from altered import edges, night, restyled
from classifier import probe_features
from common import load

import stylediff
from stylediff.embedding.joining import joined

CLOTHING_USED = 3200
COMMON = ["T-Shirt", "Longsleeve", "Pants", "Shoes", "Shirt", "Dress", "Outwear", "Shorts", "Hat", "Skirt"]
DEV, LARGEST_POOL, TEST_SHARE = 300, 1400, 0.35


@dataclass(eq=False)
class Setting:
    """Development sets are drawn from the rows `dev`, and the field from what they leave of the rows `field`."""

    kind: str
    name: str
    images: stylediff.Embedding
    classes: np.ndarray
    dev: np.ndarray
    field: np.ndarray
    work: Path

    @cached_property
    def gram(self):
        features = probe_features(self.images, self.work)
        features = features - features.mean(axis=0)
        features /= np.linalg.norm(features, axis=1, keepdims=True)
        return features @ features.T

    def draw(self, seed):
        """Rows of the development set, of the pool to pick from, and of field data that selection never sees."""
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(self.images))
        # Where both come from the same images, they take them from two parts, which keeps the field's class mix.
        shared = np.isin(rows, self.dev) & np.isin(rows, self.field)
        for_dev = ~np.isin(rows, self.field) | (np.arange(len(rows)) < 0.3 * len(rows)) & shared.any()
        dev, field = rows[for_dev & np.isin(rows, self.dev)], rows[~for_dev & np.isin(rows, self.field)]
        test, pool = np.split(field, [int(TEST_SHARE * len(field))])
        return dev[:DEV], pool[:LARGEST_POOL], test


def settings(office, clothing, leaves, steel, clips, work):
    def between(kind, name, dev, field, missing=()):
        """`dev` and `field` are lists of images with their classes."""
        images, classes = joined([part for part, _ in dev + field]), np.concatenate([c for _, c in dev + field])
        in_dev = np.arange(len(images)) < sum(len(part) for part, _ in dev)
        known = ~np.isin(classes, missing)
        return Setting(kind, name, images, classes, np.flatnonzero(in_dev & known), np.flatnonzero(~in_dev), work)

    def inside(kind, name, labelled, missing=()):
        images, classes = labelled
        return Setting(
            kind, name, images, classes, np.flatnonzero(~np.isin(classes, missing)), np.arange(len(images)), work
        )

    def with_classes(images):
        return images, images.columns["label"].cells

    def common(images, classes):
        return images.take(np.isin(classes, COMMON)), classes[np.isin(classes, COMMON)]

    amazon, caltech, webcam, dslr = (
        with_classes(load(office / name)) for name in ("amazon", "Caltech", "webcam", "dslr")
    )
    worn, kinds = with_classes(load(clothing).take(range(CLOTHING_USED)))
    clothes, later = common(worn, kinds), common(worn.take(range(2000, CLOTHING_USED)), kinds[2000:])
    middle = common(worn.take(range(800, 2000)), kinds[800:2000])
    drawn, dark = (common(restyled(clothing, style, work)[1][0], kinds[:800]) for style in (edges, night))
    leaf, plate = with_classes(load(leaves)), with_classes(load(steel))
    return [
        between("domain", "Amazon to Caltech", [amazon], [caltech]),
        between("domain", "Caltech to Amazon", [caltech], [amazon]),
        between("domain", "Amazon to webcam and DSLR", [amazon], [webcam, dslr]),
        between("domain", "clothing to edges", [later], [drawn]),
        between("domain", "clothing to night", [later], [dark]),
        inside("missing", "clothing, three classes", clothes, ["Shoes", "Dress", "Shorts"]),
        inside("missing", "leaves, two classes", leaf, ["miner", "cercospora"]),
        inside("missing", "steel, two classes", plate, ["crazing", "inclusion"]),
        inside("rare", "clothing, hats", clothes, ["Hat"]),
        between("both", "Amazon to Caltech, three classes", [amazon], [caltech], ["bike", "mug", "monitor"]),
        between("both", "clothing to 40% edges, two classes", [later], [middle, drawn], ["Pants", "Outwear"]),
        video(clips, inside),
        inside("none", "clothing", clothes),
        inside("none", "leaves", leaf),
    ]


def video(clips, inside):
    """The task is to tell the place: which quarter of which clip. The development set has the first two clips."""
    folders = sorted(path for path in clips.iterdir() if path.is_dir())
    parts = [stylediff.embed(folder) for folder in folders]
    places = [f"{clip} {4 * frame // len(part)}" for clip, part in enumerate(parts) for frame in range(len(part))]
    later = [place for place in places if int(place.split()[0]) >= 2]
    return inside("video", "places in dashcam clips", (joined(parts), np.array(places)), later)
