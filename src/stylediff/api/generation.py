"""Samples from a StyleGAN2 generator, and converts model files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import (
    ModelFile,
    Option,
    Seed,
)
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike, replacing
from stylediff.base.options import option
from stylediff.base.progress import with_progress

if TYPE_CHECKING:
    from stylediff.base.arrays import Floats


_BATCH = 8
_MARK = b"Software\0stylediff"


@dataclass(frozen=True)
class Generated:
    """`styles` are the images' true points in StyleSpace."""

    paths: tuple[Path, ...] = field(repr=False)
    styles: "Floats" = field(repr=False)
    folder: Path


def generate(
    model: ModelFile,
    n: Annotated[int, Option("N", "How many images.")],
    out: Annotated[PathLike, Option("DIR", "Where to write them.", short="-o")],
    *,
    truncation: Annotated[float, Option("PSI", "Below 1, pulls w toward its mean.")] = 1.0,
    z_limit: Annotated[float | None, Option("T", "Keep each entry of z between -T and T.")] = None,
    seed: Seed = 0,
) -> Generated:
    """Write n samples as PNG files. Image i depends only on the seed and on i.

    `truncation` (psi) pulls w toward its mean; `z_limit` keeps every entry of z within that many standard deviations.
    """
    import numpy as np
    from PIL import Image, PngImagePlugin

    from stylediff.base.arrays import blocks
    from stylediff.encoders.restyle import model_file

    if n < 1 or seed < 0 or not np.isfinite(truncation) or not (z_limit is None or z_limit > 0):
        raise StyleDiffError(
            f"{option('n')} must be 1 or more, {option('seed')} 0 or more, {option('truncation')} a number, "
            f"and {option('z_limit')} above 0."
        )
    source = model_file(Path(model))
    paths = tuple(Path(out).expanduser() / f"seed{seed}-{index:06}.png" for index in range(n))
    if taken := next((path for path in paths if path.exists() and _MARK not in path.read_bytes()[:100]), None):
        raise StyleDiffError(f"{taken} exists and is not from stylediff. Give another folder as {option('out')}.")
    from stylediff.stylegan.files import load_model
    from stylediff.stylegan.samples import Samples

    samples, styles, mark = (
        Samples(load_model(source).ready(), n, seed, truncation, z_limit),
        [],
        PngImagePlugin.PngInfo(),
    )
    mark.add(b"tEXt", _MARK)

    def draw(part: slice) -> list[Image.Image]:
        styles.append((full := samples.styles(part))[:, samples.model.in_stylespace])
        return samples.model.draw(full)

    images = (image for part in blocks(n, _BATCH) for image in draw(part))
    for path, image in zip(paths, with_progress(images, n, "Generating", "images"), strict=True):
        with replacing(path) as partial:
            image.save(partial, pnginfo=mark, compress_level=1)
    return Generated(paths, np.vstack(styles), Path(out).expanduser())


def convert(
    model: ModelFile,
    out: Annotated[PathLike, Option("FILE.safetensors", "The file to write.", short="-o")],
) -> None:
    """Store a published checkpoint as one safetensors file, without its training state."""
    from stylediff.encoders.restyle import model_file

    source = model_file(Path(model))
    if Path(out).expanduser().exists():
        raise StyleDiffError(f"{out} exists. Give a new file as {option('out')}.")
    from stylediff.stylegan.files import load_model, save_model

    save_model(load_model(source), Path(out).expanduser())
