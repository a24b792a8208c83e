"""Decodes an image file into the picture that a viewer shows."""

import io
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageCms, JpegImagePlugin

from stylediff.data.items import Item, Region
from stylediff.data.media import DatasetItem, UnreadableImage
from stylediff.data.storage import read_file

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

MOST_PIXELS = 250 * 10**6
_LARGE = 50 * 10**6
_decoding_large = threading.Lock()

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_KEEPING_SIZE = {_TURNS[2], _TURNS[3], _TURNS[4]}

# The sum of the JPEG standard's luminance table, which quality 50 stores unscaled.
_STANDARD_TABLE_SUM = 3688

# An image in memory may still be tied to its open file, and may be listed twice. A dataset may not expect threads.
_reading_memory = threading.RLock()


@dataclass(frozen=True)
class Decoded:
    """Upright sRGB pixels, and facts about the file at its stored size."""

    pixels: Image.Image
    width: int
    height: int
    format: str
    jpeg_quality: float


def decode_item(item: Item, at_least: int | None = None) -> Decoded:
    if isinstance(item.media, str):
        return decode(read_file(item.media), at_least, item.region)
    with _reading_memory:
        content = item.media.load() if isinstance(item.media, DatasetItem) else item.media
        return decode(read_file(content) if isinstance(content, str) else content, at_least, item.region)


def decode(content: bytes | Image.Image, at_least: int | None = None, region: Region | None = None) -> Decoded:
    """A JPEG may come out smaller than stored, but no side below `at_least`: that skips most of the work."""
    if region:
        return _cropped(decode(content), region)
    if content == b"":
        raise UnreadableImage("empty file")
    try:
        image = content if isinstance(content, Image.Image) else _open(content)
        width, height = image.size
        if not 0 < width * height <= MOST_PIXELS:
            raise UnreadableImage(
                f"{width:,} x {height:,} px is outside the limit of {MOST_PIXELS // 10**6} megapixels"
            )
        if at_least and image is not content:
            image.draft(None, (at_least, at_least))
        with _allowing(image.width * image.height):
            image.load()
            pixels = _to_srgb(image)
        pixels.info.clear()  # Its profile and orientation would be applied a second time.
        if (turn := _turn(image)) is not None:
            pixels = pixels.transpose(turn)
            width, height = (width, height) if turn in _KEEPING_SIZE else (height, width)
        return Decoded(
            pixels, width, height, "JPEG" if image.format == "MPO" else image.format or "", _jpeg_quality(image)
        )
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        reason = str(error).strip() or ("out of memory" if isinstance(error, MemoryError) else "damaged")
        raise UnreadableImage("truncated" if "truncated" in reason.lower() else reason) from None


def _cropped(image: Decoded, region: Region) -> Decoded:
    """A region that runs over the edge is cut there."""
    right, bottom = min(region.x + region.width, image.width), min(region.y + region.height, image.height)
    if right <= region.x or bottom <= region.y:
        raise UnreadableImage(f"the region holds none of the image's {image.width:,} x {image.height:,} px")
    pixels = image.pixels.crop((region.x, region.y, right, bottom))
    return replace(image, pixels=pixels, width=pixels.width, height=pixels.height)


@contextmanager
def _allowing(pixels: int) -> Iterator[None]:
    """Pillow's own limit is below what phones make. Such images are decoded one at a time, which bounds memory too."""
    if pixels <= _LARGE:
        yield
        return
    with _decoding_large:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _turn(image: Image.Image) -> Image.Transpose | None:
    """Of a loaded image. Viewers show one with damaged EXIF as it is stored."""
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


@cache
def _readers() -> list[Any]:
    from pillow_heif import register_heif_opener

    Image.init()
    register_heif_opener()
    return [Image.OPEN[name] for name in FORMATS if name in Image.OPEN]


def _open(content: bytes) -> Image.Image:
    """By the content, whatever the file is called. Not `Image.open`, which applies Pillow's pixel limit."""
    for read, accepts in _readers():
        if accepts(content[:16]) is True:
            with suppress(SyntaxError, IndexError, TypeError, struct.error):
                image: Image.Image = read(io.BytesIO(content), "")
                return image
    raise UnreadableImage("not an image, or a damaged one")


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
    if profile:
        image = image if image.mode in {"L", "RGB", "CMYK"} else image.convert("RGB")
        with suppress(ImageCms.PyCMSError):  # Viewers ignore a damaged profile too.
            return _to_srgb_transform(profile, image.mode).apply(image)
    return image.convert("RGB")


@lru_cache(maxsize=32)
def _to_srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Sensors store 8 to 16 bits in a wider container, so take the smallest usual depth that holds the values."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
    peak = float(values.max())
    usual = (1, 255, 4095, 65535) if image.mode == "F" else (255, 4095, 65535)
    white = next((level for level in usual if peak <= level), peak)
    # Dropping low bits undoes both ways of widening 8-bit data, by a shift or by a factor.
    tones = (np.rint(values * (255 / white)) if image.mode == "F" else values * (256 / (white + 1))).astype(np.uint8)
    tones[values == image.info.get("transparency", -1)] = 255
    return Image.fromarray(tones)
