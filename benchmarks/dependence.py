"""Do dependent images cause false alarms with no option, and is a clear change in one recording still found?

The first folder has a labels.csv of photos, the second one sub-folder for each person, and the third one sub-folder of
numbered frames for each clip.
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from altered import augmented, write_versions
from common import arguments, load, print_row, run_all
from PIL import Image

import stylediff
from stylediff.data.items import Item, Table


def renamed(images, rows, names):
    table = Table.of("set", [Item(name) for name in names])
    return replace(images.take(rows), table=table)


def by_group(images, groups, per_side, name, seed):
    """Whole groups go to one side. `name` gives a file's path from its group, its place and a random number."""
    rng, sides = np.random.default_rng(seed), []
    for chosen in rng.permutation(len(groups))[: 2 * per_side].reshape(2, -1):
        rows = [
            (row, name(number, place, rng.integers(10**9)))
            for number, group in enumerate(chosen)
            for place, row in enumerate(groups[group])
        ]
        sides.append(renamed(images, *zip(*rows, strict=True)))
    return stylediff.compare(*sides).verdict


def against_five(clip, seed):
    start = np.random.default_rng(seed).integers(len(clip) - 5)
    return stylediff.compare(clip, clip.take(range(start, start + 5))).verdict


def in_folders(number, place, _):
    return f"set/{number}/{place}.jpg"


def in_order(number, place, _):
    return f"set/{number}_{place}.jpg"


def at_random(*numbers):
    return f"set/{numbers[2]}.jpg"


def print_verdicts(title, function, cases):
    verdicts = run_all(function, [(*cases[seed % len(cases)], seed) for seed in range(options.splits)])
    print_row(title, *map(verdicts.count, ("differs", "inconclusive", "same")))


def changed_clips(clips, thing):
    """Every third frame against the next ones, with a thing pasted into the later half of those."""
    for clip in clips:
        frames = [Image.open(path).convert("RGB") for path in clip.paths[1::3]]
        for frame in frames[len(frames) // 2 :]:
            frame.paste(thing.resize((frame.height // 2,) * 2), (frame.width // 3, frame.height // 3))
        yield stylediff.compare(clip.take(range(0, len(clip), 3)), frames).verdict


if __name__ == "__main__":
    options = arguments(__doc__, splits=200, work=Path("benchmark-data"))
    photos, people, recordings = load(options.folders[0]), *map(stylediff.embed, options.folders[1:])
    print_row("Split", "Differs", "Inconclusive", "Same")
    copies = stylediff.embed(write_versions(photos.paths[:120], options.work / "augmented", augmented, 3))
    for title, name in ("in order", in_order), ("named at random", at_random):
        print_verdicts(
            f"Mirrored, turned, re-lit copies, {title}", by_group, [(copies, np.arange(360).reshape(-1, 3), 60, name)]
        )

    def folders(images):
        names = np.array(list(map(os.path.dirname, images.paths)))
        return [np.flatnonzero(names == name) for name in np.unique(names)]

    for title, name in ("a folder each", in_folders), ("in order in one folder", in_order):
        print_verdicts(f"40 people a side, {title}", by_group, [(people, folders(people), 40, name)])
    clips = list(map(recordings.take, folders(recordings)))
    print_verdicts("A clip against five consecutive frames", against_five, [(clip,) for clip in clips])
    shots = [rows[start : start + 20] for rows in folders(recordings) for start in range(0, len(rows) - 20, 30)]
    print_verdicts("25 shots of 20 frames a side, in one folder", by_group, [(recordings, shots, 25, in_order)])
    stretches = [(clip, np.arange(len(clip) // 10 * 10).reshape(10, -1), 5, in_order) for clip in clips]
    print_verdicts("One clip, in ten stretches dealt at random", by_group, stretches)
    verdicts = list(changed_clips(clips, Image.open(photos.paths[0])))
    print_row("One clip, with a thing in half of B", *map(verdicts.count, ("differs", "inconclusive", "same")))
