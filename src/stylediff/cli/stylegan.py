"""train, generate and convert."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stylediff
from stylediff.cli.options import (
    Model,
    Seed,
    StyleModel,
)


def train(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="The images to learn from: usually both sets.")],
    out: Annotated[Path, Option("-o", "--out", metavar="MODEL", help="The folder for the model and its checkpoint.")],
    minutes: Annotated[float, Option(metavar="M", help="How long to train in all, over every resumption.")] = 10,
    resolution: Annotated[
        int | None, Option(metavar="R", help="32, 64, ... 1024. Default: from the data, the hardware and the time.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME", help="'joint' (the default on a CPU), or 'paper': StyleGAN2, then ReStyle.")
    ] = None,
    generator: Annotated[Path | None, Option(metavar="FILE", help="Train only an encoder, for this generator.")] = None,
    perceptual: Annotated[
        Path | None, Option(metavar="FILE", help="The perceptual loss's ResNet-18, instead of the Hub's copy.")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Stop by steps instead of time, to repeat a run.")] = None,
    seed: Seed = 0,
    model: Model = None,
) -> None:
    """Train a StyleSpace on your own images. Run it again to resume."""
    from stylediff.report import terminal

    result = stylediff.train(
        *sources,
        out=out,
        minutes=minutes,
        resolution=resolution,
        recipe=recipe,
        generator=generator,
        perceptual=perceptual,
        model=model,
        steps=steps,
        seed=seed,
    )
    terminal.list_skipped(result.skipped, "files")
    height, width = result.size
    print(f"Trained for {result.minutes:.1f} minutes ({result.steps:,} steps) at {width} x {height} px.")
    print(f"Look at {out / 'reconstructions.png'}, then compare with --space {result.space}")


def generate(
    model: StyleModel,
    n: Annotated[int, Option("-n", metavar="N", help="How many images.")],
    out: Annotated[Path, Option("-o", "--out", metavar="DIR", help="Where to write them.")],
    truncation: Annotated[float, Option(metavar="PSI", help="Below 1, pulls w toward its mean.")] = 1.0,
    z_limit: Annotated[float | None, Option(metavar="T", help="Keep each entry of z between -T and T.")] = None,
    seed: Seed = 0,
) -> None:
    """Draw samples from a StyleGAN2 generator."""
    stylediff.generate(model, n, out, truncation=truncation, z_limit=z_limit, seed=seed)
    print(f"Wrote {n:,} images to {out}")


def convert(
    model: StyleModel,
    out: Annotated[Path, Option("-o", "--out", metavar="FILE.safetensors", help="The file to write.")],
) -> None:
    """Store a StyleGAN2 or ReStyle checkpoint as safetensors."""
    stylediff.convert(model, out)
    print(f"Wrote {out}")
