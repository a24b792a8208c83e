"""A decoded picture, and why there may be none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

from PIL import Image

from stylediff.base.errors import StyleDiffError

MOST_PIXELS = 250 * 10**6


class UnreadableImage(Exception):
    """The message is the reason to list beside the skipped file."""


class Levels(NamedTuple):
    """Of pixels wider than 8 bits: their width, and their mean and range in their own units."""

    bits: int
    mean: float
    range: float


@dataclass(frozen=True)
class Decoded:
    """Upright sRGB pixels, and facts about the file at its stored size. Pixels from no image file have no `format`."""

    pixels: Image.Image
    width: int
    height: int
    format: str = ""
    jpeg_quality: float = 100.0
    levels: Levels | None = None

    @classmethod
    def of(cls, pixels: Image.Image, format: str = "", levels: Levels | None = None) -> "Decoded":
        return cls(pixels if pixels.mode == "RGB" else pixels.convert("RGB"), *pixels.size, format, levels=levels)


def require_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_PIXELS:
        raise UnreadableImage(f"{width:,} x {height:,} px is outside the limit of {MOST_PIXELS // 10**6} megapixels")


def require_formats(kind: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise UnreadableImage(
            f"{kind} needs the formats extra; in the stylediff checkout, run: pip install '.[formats]'"
        )


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Decoders raise nearly every type on damaged input. Their words are left out, since those may quote the file."""
    try:
        yield
    except (UnreadableImage, StyleDiffError):
        raise
    except Exception as error:
        reason = "out of memory" if isinstance(error, MemoryError) else f"damaged or unsupported {kind}"
        raise UnreadableImage(reason) from error
