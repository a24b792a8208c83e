"""How well do windows find objects of each size, and how often does the best one lie on the object?

Give a folder of photos and their COCO instances files. A class is read by its first name in names.toml, or else by its
own, and is left out if the vocabulary lacks that. An object's size is its box's part of the frame.
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import NAMES, arguments, print_row

import stylediff
from stylediff.features.vocabulary import read_phrases
from stylediff.stats.proportions import area_under_curve

SIZES = {"under 1%": (0, 0.01), "1 to 5%": (0.01, 0.05), "over 5%": (0.05, np.inf)}
FEWEST = 3


def read_boxes(folder, files):
    """For each photo in the folder and each phrase: left, top, right and bottom, as fractions."""
    photos = {}
    for coco in (json.loads(file.read_bytes()) for file in files):
        phrases = {
            each["id"]: NAMES.get(each["name"], {"with": [each["name"]]})["with"][0] for each in coco["categories"]
        }
        images = {each["id"]: each for each in coco["images"]}
        boxes = defaultdict(lambda: defaultdict(list))
        for each in coco["annotations"]:
            image, (x, y, width, height) = images[each["image_id"]], each["bbox"]
            box = np.array([x, y, x + width, y + height]) / ([image["width"], image["height"]] * 2)
            boxes[folder / image["file_name"]][phrases[each["category_id"]]].append(box)
        photos |= {path: found for path, found in boxes.items() if path.is_file()}
    return dict(sorted(photos.items()))


def area(boxes):
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1)


def overlap(window, boxes):
    return area(np.hstack([np.maximum(window[:2], boxes[:, :2]), np.minimum(window[2:], boxes[:, 2:])]))


def on_object(window, boxes):
    """They share over a quarter of the smaller of the two."""
    boxes = np.array(boxes)
    return bool((overlap(window, boxes) > np.minimum(area(window), area(boxes)) / 4).any())


def mean_area_under_curve(scores, sizes, chosen):
    """Over classes: the chosen photos against those without the class."""
    columns = zip(scores.T, chosen.T, (chosen | (sizes == 0)).T, strict=True)
    return float(
        np.mean([area_under_curve(each[rows], has[rows]) for each, has, rows in columns if has.sum() >= FEWEST])
    )


def asked_about(images, phrases):
    """[photos, phrases]: the scores, and the regions where there are any, as `compare` gives them for two halves."""
    halves = np.array_split(np.arange(len(images)), 2)
    diff = stylediff.compare(*map(images.take, halves), ask=phrases, only_asked=True, detail=options.detail or None)
    profiles = [finding.profile for finding in diff.asked]
    regions = [np.vstack(each.regions) if each.regions else np.zeros((len(images), 4)) for each in profiles]
    return np.column_stack([np.concatenate([each.a, each.b]) for each in profiles]), np.stack(regions, axis=1)


if __name__ == "__main__":
    options = arguments(__doc__, annotations=[Path("instances.json")], photos=700, detail="")
    photos = dict(list(read_boxes(options.folders[0], options.annotations).items())[: options.photos])
    phrases = sorted({phrase for found in photos.values() for phrase in found} & set(read_phrases()))
    boxes = [[found.get(phrase, [np.zeros(4)]) for phrase in phrases] for found in photos.values()]
    sizes = np.array([[area(np.array(each)).max() for each in row] for row in boxes])
    scores, regions = asked_about(stylediff.embed(list(photos), detail=options.detail or None), phrases)
    print(f"{len(photos)} photos, {len(phrases)} classes")
    print_row("Largest such object", "Cases", "AUC", "Region on the object")
    for name, (least, most) in (SIZES | {"any": (0, np.inf)}).items():
        chosen = (sizes > least) & (sizes <= most)
        hits = [on_object(regions[photo, phrase], boxes[photo][phrase]) for photo, phrase in np.argwhere(chosen)]
        print_row(name, len(hits), mean_area_under_curve(scores, sizes, chosen), float(np.mean(hits)))
