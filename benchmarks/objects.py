"""With --objects: how often one class, changed in B alone, is found within it; and false alarms on random halves.

Takes any annotated source. Its images are copied as they are and with the change, and each run draws new halves.
To embed little, an image keeps at most --boxes boxes of a class, and each distinct crop is embedded once.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import print_row, run_all
from PIL import Image, ImageFilter

import stylediff
from stylediff.api.spaces import space_of
from stylediff.data.annotations.boxes import read_boxes
from stylediff.data.annotations.index import find_labels
from stylediff.data.decode import decode_item
from stylediff.data.readers import read_table
from stylediff.encoders.spec import EncoderSpec
from stylediff.tasks.compare.compare import CompareOptions
from stylediff.tasks.objects.compare import compare_objects
from stylediff.tasks.objects.objects import objects_of


def blurred(crop):
    return crop.filter(ImageFilter.GaussianBlur(min(crop.size) / 20))


def recoloured(crop):
    """The hue turns by 60 degrees."""
    hue, saturation, value = crop.convert("HSV").split()
    return Image.merge("HSV", (hue.point(lambda level: (level + 43) % 256), saturation, value)).convert("RGB")


CHANGES = {"blur": blurred, "recolour": recoloured}


def write_copies(args, root):
    """root/plain and root/changed, with YOLO labels."""
    table = read_table(args.source)
    [index] = find_labels([table])
    table = table.take(np.sort(np.random.default_rng(0).permutation(len(table))[: args.images]))
    pictures = [decode_item(item).pixels for item in table.items]
    boxes = read_boxes(index, table, np.array([picture.size for picture in pictures]))
    names = sorted(set(boxes.classes.tolist()))
    for version in "plain", "changed":
        (folder := root / version).mkdir()
        (folder / "classes.txt").write_text("\n".join(names))
        for row, picture in enumerate(pictures):
            lines, kept, stem = [], Counter(), Path(table.name_of(row)).stem
            for box in np.flatnonzero(boxes.rows == row):
                name, (x, y, width, height) = boxes.classes[box], boxes.crop(box).region
                if version == "changed" and name == args.changed_class:
                    picture.paste(CHANGES[args.change](picture.crop((x, y, x + width, y + height))), (x, y))
                kept[name] += 1
                fractions = np.array([x + width / 2, y + height / 2, width, height]) / np.tile(picture.size, 2)
                lines += [" ".join(map(str, [names.index(name), *fractions]))] * (kept[name] <= args.boxes)
            picture.save(folder / f"{stem}.png", compress_level=1)
            (folder / f"{stem}.txt").write_text("\n".join(lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("changed_class")
    parser.add_argument("change", choices=CHANGES)
    for name, default in {"images": 120, "boxes": 2, "runs": 20, "halves": 100}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as root:
        write_copies(args, Path(root))
        sets = [stylediff.embed(Path(root) / version) for version in ("plain", "changed")]
        indexes = find_labels([images.table for images in sets])
        tables = [side.crops(np.arange(len(side.boxes))) for side in objects_of(sets, indexes)]
        items = [item for table in tables for item in table.items]
        # As pixels, a crop that the change did not touch is in the cache already.
        crops = stylediff.embed([decode_item(item).pixels for item in items])
        rows = {item.name: row for row, item in enumerate(items)}
        space = space_of(*sets, EncoderSpec(), pca=False, phrases=[])

        def embed(tables):
            return [replace(crops.take([rows[item.name] for item in table.items]), table=table) for table in tables]

        def findings(seed, version):
            first, second = map(np.sort, np.array_split(np.random.default_rng(seed).permutation(len(sets[0])), 2))
            a, b, labels = sets[0].take(first), sets[version].take(second), [indexes[0], indexes[version]]
            diff = compare_objects(a, b, space, CompareOptions(), labels, embed)
            return [(each.within, each.name) for each in diff.findings if each.of_boxes or not version]

        changed = run_all(findings, [(seed, 1) for seed in range(args.runs)])
        alike = run_all(findings, [(seed, 0) for seed in range(args.halves)])

    own = [[name for within, name in found if within == args.changed_class] for found in changed]
    elsewhere = sum(len(found) > len(names) for found, names in zip(changed, own, strict=True))
    print_row("Change", "Found within the class", "First named", "Also in another class", "False alarms")
    print_row(
        f"{args.changed_class}, {args.change}",
        f"{sum(map(bool, own))} of {args.runs}",
        dict(Counter(names[0] for names in own if names).most_common(3)),
        f"{elsewhere} of {args.runs}",
        f"{sum(map(bool, alike))} of {args.halves}",
    )


if __name__ == "__main__":
    main()
