"""Encoding on the FFHQ layout with seeded weights, from a direct reading to ours. Run it on an idle machine."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from common import print_row
from restyle_direct import Direct
from speed import command, seconds

import stylediff
from stylediff.scenes import render, sample_scenes
from stylediff.stylegan.files import load_model
from stylediff.stylegan.model import signed_pixels

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from golden_models import restyle_checkpoint

ITERATIONS, IMAGES = 5, 4


@torch.inference_mode()
def encode(targets, view, step, last_synthesis=False):
    w, current = direct.average.expand(len(targets), -1, -1), average_view.expand_as(targets)
    for iteration in range(ITERATIONS):
        w = w + step(torch.cat([targets, current], 1))
        if last_synthesis or iteration < ITERATIONS - 1:
            current = view(w)
    return direct.styles(w).numpy()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["STYLEDIFF_CACHE"] = folder
        checkpoint = restyle_checkpoint("psp_irse50_1024", iterations=ITERATIONS)
        torch.save(checkpoint, work / "ffhq.pt")
        direct, ours = Direct(checkpoint), load_model(work / "ffhq.pt").ready()
        warm_up, *images = (render(scene, (256, 256)) for scene in sample_scenes(1 + IMAGES, 0))
        targets, average_view = torch.tensor(signed_pixels(images)).contiguous(), direct.view(direct.average)
        space = f"stylegan:{work / 'ffhq.pt'}"
        stylediff.embed([warm_up], space=space)

        def singly(*parts):
            return np.vstack([encode(target[None], *parts) for target in targets])

        ways = {
            "direct": lambda: singly(direct.view, direct.step, True),
            "direct, in one batch": lambda: encode(targets, direct.view, direct.step, True),
            "without the last synthesis": lambda: singly(direct.view, direct.step),
            "and our generator": lambda: singly(ours.view, direct.step),
            "and our encoder": lambda: singly(ours.view, ours.encoder),
            "and batches: stylediff.embed": lambda: stylediff.embed(images, space=space).vectors,
        }
        results = []
        times = {name: seconds(lambda way=way: results.append(way())) / IMAGES for name, way in ways.items()}
        peer = min(times["direct"], times["direct, in one batch"])
        for (name, time), styles in zip(times.items(), results, strict=True):
            print_row(name, f"{time:.2f} s an image", f"{peer / time:.2f}x", f"{np.abs(styles - results[0]).max():.0e}")
        for index, image in enumerate(images):
            image.save(work / f"{index}.png")
        time, peak = command("embed", work, "-o", work / "styles.npz", "--space", space)
        print_row("the command, with loading", f"{time / IMAGES:.2f} s an image", f"{peak:.0f} MB", "")
