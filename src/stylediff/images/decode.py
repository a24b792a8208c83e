"""Decodes an image file into the picture that a viewer shows."""

import io
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, JpegImagePlugin, UnidentifiedImageError

Picture = str | Image.Image
"""A file's path, or an image in memory."""

# Raster formats only: Pillow hands some others to outside programs.
FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png .apng",
    "WEBP": ".webp",
    "TIFF": ".tif .tiff",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".ppm .pgm .pbm .pnm",
    "JPEG2000": ".jp2",
    "AVIF": ".avif",
    "HEIF": ".heic .heif",
}
SUFFIXES = frozenset(" ".join(FORMATS.values()).split())

# The sum of the JPEG standard's luminance table, which quality 50 stores unscaled.
_STANDARD_TABLE_SUM = 3688

# An image in memory may still be tied to its open file, and may be listed twice.
_reading_memory = threading.Lock()


class UnreadableImage(Exception):
    """The message is the reason to list beside the skipped file."""


@dataclass(frozen=True)
class Decoded:
    """Upright sRGB pixels, and facts about the file at its stored size."""

    pixels: Image.Image
    width: int
    height: int
    format: str
    jpeg_quality: float


def read_file(path: str) -> tuple[os.stat_result, bytes]:
    try:
        with open(path, "rb") as file:
            return os.fstat(file.fileno()), file.read()
    except (OSError, ValueError) as error:
        raise UnreadableImage((getattr(error, "strerror", None) or str(error)).lower()) from None


def decode_picture(picture: Picture, at_least: int | None = None) -> Decoded:
    if isinstance(picture, str):
        return decode(read_file(picture)[1], at_least)
    with _reading_memory:
        return decode(picture)


def decode(content: bytes | Image.Image, at_least: int | None = None) -> Decoded:
    """A JPEG may come out smaller than stored, but no side below `at_least`: that skips most of the work."""
    if content == b"":
        raise UnreadableImage("empty file")
    try:
        image = content if isinstance(content, Image.Image) else _open(content)
        width, height = image.size
        if at_least and image is not content:
            image.draft(None, (at_least, at_least))
        turned_by_exif = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in {5, 6, 7, 8}
        if turned_by_exif:
            width, height = height, width
        kind = "JPEG" if image.format == "MPO" else image.format or ""
        return Decoded(_to_srgb(ImageOps.exif_transpose(image)), width, height, kind, _jpeg_quality(image))
    except UnidentifiedImageError:
        raise UnreadableImage("not an image, or a damaged one") from None
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        raise UnreadableImage("truncated" if "truncated" in str(error).lower() else str(error).strip()) from None


@cache
def _register_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


def _open(content: bytes) -> Image.Image:
    _register_heif()
    return Image.open(io.BytesIO(content), formats=list(FORMATS))


def _jpeg_quality(image: Image.Image) -> float:
    """Inverts libjpeg's scaling of the standard table. Other formats count as 100."""
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or not image.quantization:
        return 100.0
    percent = 100 * sum(image.quantization[min(image.quantization)]) / _STANDARD_TABLE_SUM
    return float(min(100, round(100 - percent / 2 if percent <= 100 else 5000 / percent)))


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile and image.mode in {"RGB", "CMYK"}:
        with suppress(ImageCms.PyCMSError):  # Viewers ignore a damaged profile too.
            return _to_srgb_transform(profile, image.mode).apply(image)
    return image.convert("RGB")


@cache
def _to_srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Sensors store 8 to 16 bits in a wider container, so take the smallest usual depth that holds the values."""
    values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
    peak = float(values.max())
    usual = (1, 255, 4095, 65535) if image.mode == "F" else (255, 4095, 65535)
    white = next((level for level in usual if peak <= level), peak)
    return Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
