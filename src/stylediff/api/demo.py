"""Renders two sets of street scenes with planted differences."""

from pathlib import Path

from stylediff.base.progress import with_progress
from stylediff.report.saving import claim_folder
from stylediff.scenes import render, sample_scenes

IMAGES_PER_SET = 240
# The chance of each factor in the development set and in the field set.
PLANTED = {"night": (0.05, 0.45), "bus": (0.03, 0.3)}


def write_demo_sets(folder: Path) -> list[Path]:
    sets = []
    for side, name in enumerate(["development", "field"]):
        sets.append(claim_folder(folder / name))
        scenes = sample_scenes(IMAGES_PER_SET, side, **{factor: chances[side] for factor, chances in PLANTED.items()})
        for index, scene in enumerate(with_progress(scenes, len(scenes), f"Rendering {name}", "images")):
            render(scene).save(sets[-1] / f"{index:03}.jpg", quality=92, comment="stylediff demo")
    return sets
