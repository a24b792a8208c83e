"""Samples from a StyleGAN2 generator, and converts model files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from stylediff.base.arrays import Floats, blocks
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike, replacing
from stylediff.base.progress import with_progress
from stylediff.encoders.restyle import model_file

_BATCH = 8
_MARK = b"Software\0stylediff"


@dataclass(frozen=True)
class Generated:
    """`styles` are the images' true points in StyleSpace."""

    paths: tuple[Path, ...] = field(repr=False)
    styles: Floats = field(repr=False)
    folder: Path


def generate(
    model: PathLike, n: int, out: PathLike, *, truncation: float = 1.0, z_limit: float | None = None, seed: int = 0
) -> Generated:
    """Write n samples as PNG files. Image i depends only on the seed and on i.

    `truncation` (psi) pulls w toward its mean; `z_limit` keeps every entry of z within that many standard deviations.
    """
    if n < 1 or seed < 0 or not np.isfinite(truncation) or not (z_limit is None or z_limit > 0):
        raise StyleDiffError("-n must be 1 or more, --seed 0 or more, --truncation a number, and --z-limit above 0.")
    source = model_file(Path(model))
    paths = tuple(Path(out) / f"seed{seed}-{index:06}.png" for index in range(n))
    if taken := next((path for path in paths if path.exists() and _MARK not in path.read_bytes()[:100]), None):
        raise StyleDiffError(f"{taken} exists and is not from stylediff. Give -o another folder.")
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
    return Generated(paths, np.vstack(styles), Path(out))


def convert(model: PathLike, out: PathLike) -> None:
    """Store a published checkpoint as one safetensors file, without its training state."""
    source = model_file(Path(model))
    if Path(out).exists():
        raise StyleDiffError(f"{out} exists. Give -o a new file.")
    from stylediff.stylegan.files import load_model, save_model

    save_model(load_model(source), Path(out))
