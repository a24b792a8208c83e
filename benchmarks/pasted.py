"""Pastes real crops at 8% of the height into 20% of B's frames. Is the class named in the top three?

Give folders of frames; those under 640 px are left out. The crops are the annotated objects of some COCO photos. Each
class is pasted into its own 60 frames, and each run deals the other frames to the two sets anew. "none" pastes nothing.
"""

from pathlib import Path

import numpy as np
from common import NAMES, arguments, print_row
from PIL import Image
from regions import area, on_object, read_boxes

import stylediff

CLASSES = ["bus", "cat", "dog", "bicycle", "motorcycle", "teddy bear", "pizza", "elephant", "stop sign", "laptop"]
HEIGHT, SHARE, LEAST_SIDE = 0.08, 0.2, 640


def crops_of(name, photos):
    """Objects that fill 2% of their photo or more, and that its edge does not cut."""
    for path, found in photos.items():
        for box in found.get(name, ()):
            if area(box) > 0.02 and box.min() > 0.002 and box.max() < 0.998:
                photo = Image.open(path).convert("RGB")
                yield photo.crop(tuple(box * (photo.size * 2)))


def paste(frame, crop, target, rng):
    """Returns the box, as fractions."""
    with Image.open(frame) as stored:
        width, height = stored.size
        size = np.rint(np.array(crop.size) * HEIGHT * height / crop.height).astype(int)
        corner = rng.integers([width, height] - size)
        if not target.exists():
            picture = stored.convert("RGB")
            picture.paste(crop.resize(tuple(size)), tuple(corner))
            # With the frame's own tables, so that compression does not give it away.
            picture.save(target, stored.format, qtables=getattr(stored, "quantization", None))
    return np.concatenate([corner, corner + size]) / ([width, height] * 2)


def is_large(path):
    with Image.open(path) as image:
        return max(image.size) >= LEAST_SIDE


def run(name, frames, crops, options):
    """For each run: any finding, the class in the top three, and the part of its shown regions that lie on the crop."""
    rng = np.random.default_rng(CLASSES.index(name) if crops else 0)
    chosen = rng.choice(len(frames), round(SHARE * len(frames) / 2) if crops else 0, replace=False)
    pasted = [options.out / f"{name}-{row}{frames[row].suffix}" for row in chosen]
    boxes = [
        paste(frames[row], crops[index % len(crops)], pasted[index], rng) for index, row in enumerate(chosen.tolist())
    ]
    images = stylediff.embed([*(frame for row, frame in enumerate(frames) if row not in chosen), *pasted])
    plain, right = len(frames) - len(pasted), NAMES.get(name, {"with": [name]})["with"]
    for _ in range(options.runs if crops else options.like_runs):
        rows = np.concatenate([rng.permutation(plain), np.arange(plain, len(frames))])
        a, b = (rng.permutation(half) for half in np.split(rows, 2))
        findings = stylediff.compare(images.take(a), images.take(b)).findings
        named = next((each for each in findings[:3] if each.name in right and each.more_in == "b"), None)
        shown = [each.row for each in named.examples.high] if named and named.profile.regions else []
        hits = [b[row] >= plain and on_object(named.profile.regions[1][row], [boxes[b[row] - plain]]) for row in shown]
        yield findings, named, hits


if __name__ == "__main__":
    options = arguments(
        __doc__,
        photos=Path("photos"),
        annotations=[Path("instances.json")],
        out=Path("benchmark-data/pasted"),
        classes=[*CLASSES, "none"],
        images=300,
        runs=5,
        like_runs=100,
    )
    options.out.mkdir(parents=True, exist_ok=True)
    found = sorted(path for folder in options.folders for path in folder.rglob("*") if path.suffix in {".jpg", ".png"})
    large = list(filter(is_large, found))
    frames = [large[row] for row in np.random.default_rng(0).permutation(len(large))[: 2 * options.images]]
    photos = read_boxes(options.photos, options.annotations)
    print(f"{len(frames) // 2} frames a side")
    print_row("Class", "Runs", "Any finding", "Named in the top three", "Examples on the crop", "Seen in A, B", "First")
    for name in options.classes:
        findings, named, hits = zip(*run(name, frames, list(crops_of(name, photos)), options), strict=True)
        shares = [(each.share_a.value, each.share_b.value) for each in named if each]
        print_row(
            name,
            len(findings),
            sum(map(bool, findings)),
            sum(map(bool, named)),
            f"{sum(map(sum, hits))} of {sum(map(len, hits))}",
            np.mean(shares, axis=0).round(2) if shares else "",
            ", ".join(sorted({each[0].name for each in findings if each})),
        )
