"""The paper's experiments in a StyleSpace from `stylediff train`. Each writes pictures, to be looked at."""

import argparse
import json
from pathlib import Path
from unittest import mock

import numpy as np
from common import labels, plant, print_row, share
from file_effects import bdd_with_night
from PIL import Image

import stylediff
from stylediff.api.demo import IMAGES_PER_SET, PLANTED
from stylediff.scenes import sample_scenes
from stylediff.tasks.compare import traversals

ENDS, STARTS = 10, 100


def area_under_curve(values, has):
    """How well the values order the labelled images, from 0.5 to 1."""
    area = np.mean(values[has][:, None] > values[~has])
    return float(max(area, 1 - area))


def scenes(space, demo):
    """Takes the folder of `stylediff demo`."""
    drawn = [
        scene
        for side in (0, 1)
        for scene in sample_scenes(IMAGES_PER_SET, side, **{name: chances[side] for name, chances in PLANTED.items()})
    ]
    night, bus = np.array([[scene.time == "night", scene.bus] for scene in drawn]).T
    result = stylediff.compare(demo / "development", demo / "field", space=space, out=options.out)
    print_row("Finding", "Orders night", "Orders bus", "Change of brightness, of 255, alone", "With the others")
    for finding in result.findings[:3]:
        values = np.concatenate([finding.profile.a, finding.profile.b])
        changes = (
            f"{np.mean([np.mean(row[-1]) - np.mean(row[0]) for row in rows]):+.0f}" if rows else ""
            for rows in (finding.traversals, finding.traversals_together)
        )
        print_row(finding.name, area_under_curve(values, night), area_under_curve(values, bus), *changes)
    print(result.fit)


def smile(space, celeba):
    faces = stylediff.embed(celeba / "all.csv", space=space)
    people, smiling = faces.columns["group"].cells, labels(faces)["Smiling"]
    for seed in range(options.seeds):
        rng = np.random.default_rng(seed)
        in_a = np.isin(people, rng.permutation(np.unique(people))[::2])
        sides = [
            np.concatenate(
                [
                    rng.choice(np.intersect1d(rows, np.flatnonzero(side)), count, replace=False)
                    for rows, count in [(smiling.has, smiles), (smiling.lacks, 5000 - smiles)]
                ]
            )
            for side, smiles in [(in_a, 3750), (~in_a, 1250)]
        ]
        result = stylediff.compare(*map(faces.take, sides), rank="paper", top=3, group_by="group", out=options.out)
        top = result.findings[0]
        ordered = np.concatenate(sides)[np.argsort(np.concatenate([top.profile.a, top.profile.b]))]
        ends = sorted(round(ENDS * share(smiling, rows)) for rows in (ordered[:ENDS], ordered[-ENDS:]))
        print_row(top.name, top.distance, f"{(result.distances > 0.2).sum()} above 0.2", f"smiling at the ends: {ends}")
    print(result.fit)


def sharpness(space, celeba):
    """FD-DINOv2 from real faces to each kind of sequence along the smile, over many starting faces."""
    faces = stylediff.embed(celeba / "labels.csv", space=space)
    sides = [faces.take(rows) for rows in plant(labels(faces)["Smiling"], 0.75, 0.25, 1000, np.random.default_rng(0))]
    only_sequences = {"_named": lambda finding, *_: finding, "_fit": lambda *_: None}
    with mock.patch.multiple(traversals, _STARTS=STARTS, _RECONSTRUCTED_A_SIDE=STARTS // 2, **only_sequences):
        [top] = stylediff.compare(*sides, rank="paper", top=1).findings
    unseen = sorted({*faces.paths} - {path for side in sides for path in side.paths})
    real = stylediff.embed(unseen[: 3 * STARTS], space="dinov2:small")
    print_row(top.name, "FD-DINOv2")
    # One frame of each sequence, since the five are of one face.
    options.out.mkdir(parents=True, exist_ok=True)
    for name, rows in {"drawn": top.traversals, "retouched": top.retouched}.items():
        sheet = np.vstack([np.hstack([frame.resize((180, 180)) for frame in row]) for row in rows[:6]])
        Image.fromarray(sheet).save(options.out / f"{name}.png")
    drawn, retouched = ([row[index % 5] for index, row in enumerate(rows)] for rows in (top.traversals, top.retouched))
    for name, frames in {
        "generator": drawn,
        "retouched photos": retouched,
        "the same, at the generator's size": [frame.resize(drawn[0].size) for frame in retouched],
        "other real faces": unseen[-STARTS:],
    }.items():
        print_row(name, stylediff.metrics(real, frames, only="fid").frechet_distance)


def driving(space, kitti, bdd):
    """The paper's ranking, on BDD at 40% night. A time-of-day axis orders night against day at 0.9 or more."""
    kitti, bdd = (stylediff.embed(folder / "labels.csv", space=space) for folder in (kitti, bdd))
    for pca in False, True:
        for seed in range(options.seeds):
            rows = bdd_with_night(bdd, np.random.default_rng(seed))
            night = np.isin(rows, labels(bdd)["night"].has)
            result = stylediff.compare(kitti, bdd.take(rows), rank="paper", top=3, pca=pca, out=options.out)
            cells = (
                f"{finding.name} ({area_under_curve(finding.profile.b, night):.2f})" for finding in result.findings
            )
            print_row("PCA" if pca else "channels", *cells)
    print(result.fit)


if __name__ == "__main__":
    experiments = {experiment.__name__: experiment for experiment in (scenes, smile, sharpness, driving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("model", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("stylediff-report"))
    options = parser.parse_args()
    experiments[options.experiment](f"stylegan:{options.model}", *options.folders)
    history = json.loads((options.model / "training.json").read_text())["history"]
    for measure in "feature_distance", "reconstruction_error":
        print_row(measure, *(f"{entry[measure]:.3g}" for entry in history if measure in entry))
