"""Decodes an image file into the picture that a viewer shows."""

import hashlib
import io
import struct
import threading
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from stylediff.data import wide
from stylediff.data.colour import to_srgb
from stylediff.data.decoded import Decoded as Decoded
from stylediff.data.decoded import require_size
from stylediff.data.items import Item, Region
from stylediff.data.kinds import FORMATS, HEAD_BYTES, JPEG_XL, impostor, kind_by_content
from stylediff.data.media import Content, DatasetItem, UnreadableImage, undecoded
from stylediff.data.parts import PartReader, dicom, split_part
from stylediff.data.pixel_limit import our_pixel_limit
from stylediff.data.repair import repaired
from stylediff.data.storage import read_file
from stylediff.data.tones import stretched

CHANGED = "changed since its vector was made"

# Larger images are decoded one at a time, which bounds memory.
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


def decode(content: Content, at_least: int | None = None, region: Region | None = None) -> Decoded:
    """A JPEG may come out smaller than stored, but no side below `at_least`: that skips most of the work."""
    if region:
        return _cropped(decode(content), region)
    if isinstance(content, Decoded):
        return content
    try:
        return _decode(content, at_least)
    except UnreadableImage:
        raise
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        with suppress(Exception):
            if isinstance(content, bytes) and (mended := repaired(content)) != content:
                return _decode(mended, at_least)
        reason = str(error).strip() or ("out of memory" if isinstance(error, MemoryError) else "damaged")
        raise UnreadableImage("truncated" if "truncated" in reason.lower() else reason) from None


def _decode(content: Content, at_least: int | None) -> Decoded:
    if isinstance(content, np.ndarray):
        require_size(content.shape[1], content.shape[0])
        picture, levels = stretched(content, rgb=content.shape[2:] == (3,))
        return Decoded.of(picture, levels=levels)
    if isinstance(content, bytes):
        if kind_by_content(content[:HEAD_BYTES]) == "dicom":
            return dicom.Scan(io.BytesIO(content)).read(1)
        if (is_tiff := wide.is_scientific_tiff(content)) or content.startswith(JPEG_XL):
            with _decoding_large if len(content) > _LARGE else nullcontext():
                picture, levels = wide.read_tiff(content) if is_tiff else wide.read_jpeg_xl(content)
            return _upright(Decoded.of(to_srgb(picture), "TIFF" if is_tiff else "JPEG XL", levels), picture)
    image = open_image(content) if isinstance(content, bytes) else content
    assert isinstance(image, Image.Image)
    require_size(*(size := image.size))
    if at_least and image is not content:
        image.draft(None, (at_least, at_least))
    with _decoding_large if image.width * image.height > _LARGE else nullcontext(), our_pixel_limit():
        image.load()
        picture, levels = wide.toned(image, content)
        pixels = to_srgb(picture)
    name = "JPEG" if image.format == "MPO" else image.format or ""
    return _upright(Decoded(pixels, *size, name, _jpeg_quality(image), levels), image)


def _upright(decoded: Decoded, stored: Image.Image) -> Decoded:
    decoded.pixels.info.clear()  # Its profile and orientation would be applied a second time.
    if (turn := _turn(stored)) is None:
        return decoded
    width, height = (decoded.width, decoded.height) if turn in _KEEPING_SIZE else (decoded.height, decoded.width)
    return replace(decoded, pixels=decoded.pixels.transpose(turn), width=width, height=height)


def _cropped(image: Decoded, region: Region) -> Decoded:
    """A region that runs over the edge is cut there."""
    right, bottom = min(region.x + region.width, image.width), min(region.y + region.height, image.height)
    if right <= region.x or bottom <= region.y:
        raise UnreadableImage(f"the region holds none of the image's {image.width:,} x {image.height:,} px")
    with our_pixel_limit():
        pixels = image.pixels.crop((region.x, region.y, right, bottom))
    return replace(image, pixels=pixels, width=pixels.width, height=pixels.height)


def _turn(image: Image.Image) -> Image.Transpose | None:
    """Of a loaded image. Viewers show one with damaged EXIF as it is stored."""
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


@cache
def _readers() -> list[Any]:
    from pi_heif import HeifImageFile, is_supported

    Image.init()
    # HEIF is not registered with Pillow, where it would replace the program's own choice of plugin.
    known = [Image.OPEN[name] for name in FORMATS if name in Image.OPEN and name != "HEIF"]
    return [*known, (HeifImageFile, is_supported)]


def open_image(content: bytes) -> Image.Image:
    """By the content, whatever the file is called. Not `Image.open`, which applies Pillow's pixel limit."""
    for read, accepts in _readers():
        if accepts(content[:16]) is True:
            with suppress(SyntaxError, IndexError, TypeError, struct.error), our_pixel_limit():
                image: Image.Image = read(io.BytesIO(content), "")
                return image
    video = "not an image but a video; name it .mp4" if kind_by_content(content[:HEAD_BYTES]) == "video" else None
    raise ValueError(impostor(content[:HEAD_BYTES]) or video or "not an image, or a damaged one")


def _jpeg_quality(image: Image.Image) -> float:
    """Inverts libjpeg's scaling of the standard table. Other formats count as 100."""
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or not image.quantization:
        return 100.0
    percent = 100 * sum(image.quantization[min(image.quantization)]) / _STANDARD_TABLE_SUM
    return float(min(100, round(100 - percent / 2 if percent <= 100 else 5000 / percent)))


def decode_item(item: Item, at_least: int | None = None, parts: PartReader | None = None) -> Decoded:
    return decode(load_item(item, parts), at_least, item.region)


def load_item(item: Item, parts: PartReader | None = None) -> bytes | Decoded:
    """A whole image, still encoded if it is stored so. With `parts`, a file's next part is quick to read."""
    content = item.media.load() if isinstance(item.media, DatasetItem) else item.media
    if isinstance(content, str) and split_part(content):
        with PartReader() as own:
            content = (parts or own).read(content)
    elif isinstance(content, str):
        content = read_file(content)
    elif isinstance(content, Image.Image):
        content = undecoded(content)
    loaded = content if isinstance(content, bytes) else decode(content)
    if item.digest and item.digest != short_digest(digest_of(loaded)):
        raise UnreadableImage(CHANGED)
    return loaded


def digest_of(content: bytes | Decoded) -> bytes:
    if isinstance(content, bytes):
        return hashlib.sha256(content).digest()
    facts = content.width, content.height, content.format, content.jpeg_quality, *(content.levels or ())
    return hashlib.sha256(" ".join(map(str, facts)).encode() + content.pixels.tobytes()).digest()


def short_digest(digest: bytes) -> int:
    return int.from_bytes(digest[:8], "little")
