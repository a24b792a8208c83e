"""Files whose pixels Pillow would clip or misread: scientific TIFF, 16-bit PNG in colour, and JPEG XL."""

import io
import math
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin

from stylediff.data.decoded import Levels, UnreadableImage, reading_as, require_formats, require_size
from stylediff.data.tones import Values, stretched

Toned = tuple[Image.Image, Levels | None]

_Tag = ExifTags.Base
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
_GDAL_NODATA = 42113
_MOST_VALUES = 500 * 10**6


def toned(image: Image.Image, content: object) -> Toned:
    """Of an image that Pillow has loaded from `content`."""
    if image.mode.startswith(("I", "F")):
        # Pillow widens the 16 bits of a PGM.
        values = np.asarray(image, np.uint16 if image.format == "PPM" and image.mode == "I" else None)
        picture, levels = stretched(values, nodata=(clear := image.info.get("transparency")))
        if clear is not None:
            picture.putalpha(Image.fromarray(values != clear).convert("L"))
    elif isinstance(content, bytes) and image.format == "PNG" and content[24:26] in {b"\x10\2", b"\x10\6"}:
        # Pillow keeps each value's first byte. Told that the order is the other, it gives the second.
        again = PngImagePlugin.PngImageFile(io.BytesIO(content))
        again.tile = [tile._replace(args=f"{image.mode};16L") for tile in again.tile]
        picture, levels = _with_alpha(np.asarray(image).astype(np.uint16) << 8 | np.asarray(again))
    else:
        return image, None
    picture.info["icc_profile"] = image.info.get("icc_profile")
    return picture, levels


def is_scientific_tiff(content: bytes) -> bool:
    if not content.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return False
    with suppress(Exception):  # Pillow will say what is wrong.
        tags = TiffImagePlugin.ImageFileDirectory_v2(content[: 16 if b"+" in content[2:4] else 8])
        (file := io.BytesIO(content)).seek(tags.next)
        tags.load(file)
        bits, bands = max(tags.get(_Tag.BitsPerSample, (1,))), tags.get(_Tag.SamplesPerPixel, 1)
        photometric, extra = tags.get(_Tag.PhotometricInterpretation), tags.get(_Tag.ExtraSamples, ())
        if max(tags.get(_Tag.SampleFormat, (1,))) > 1:
            return True
        if bits > 8:
            plain = bits in {12, 16} and (photometric, bands) == (_BLACK_IS_ZERO, 1) and _GDAL_NODATA not in tags
            return photometric in {_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB} and not plain
        if photometric in {_WHITE_IS_ZERO, _BLACK_IS_ZERO}:
            return bool(bands > 1 and (bands, extra) != (2, (2,)))
        return bool(photometric == _RGB and bands > 4)
    return False


def read_tiff(content: bytes) -> Toned:
    """Its first page."""
    require_formats("TIFF with wide pixels or many bands", "tifffile", "imagecodecs")
    import tifffile

    with reading_as("TIFF"), tifffile.TiffFile(io.BytesIO(content)) as file:
        page = file.pages.first
        require_size(page.imagewidth, page.imagelength)
        if math.prod(page.shape) > _MOST_VALUES:
            raise UnreadableImage(f"its bands hold more than the limit of {_MOST_VALUES // 10**6} million values")
        # [separate bands, depth, height, width, interleaved bands]
        planes: Any = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        values = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        values = np.abs(values) if values.dtype.kind == "c" else values
        nodata = float(text) if (text := page.tags.valueof(_GDAL_NODATA)) else None
        if page.photometric == _WHITE_IS_ZERO:
            white = 2**page.bitspersample - 1 if values.dtype.kind == "u" else 0
            values, nodata = white - values, None if nodata is None else white - nodata
        if values.shape[2] in {2, 4} and any(page.extrasamples):
            picture, levels = _with_alpha(values, nodata)
        else:
            picture, levels = stretched(values, rgb=page.photometric == _RGB, nodata=nodata)
        picture.info["icc_profile"] = page.iccprofile
        picture.getexif()[_Tag.Orientation] = int(page.tags.valueof(_Tag.Orientation, 1))
        return picture, levels


def read_jpeg_xl(content: bytes) -> Toned:
    require_formats("JPEG XL", "imagecodecs")
    import imagecodecs

    with reading_as("JPEG XL"):
        values = imagecodecs.jpegxl_decode(content, index=0)
        require_size(values.shape[1], values.shape[0])
        return (Image.fromarray(values), None) if values.dtype == np.uint8 else _with_alpha(np.atleast_3d(values))


def _with_alpha(values: Values, nodata: float | None = None) -> Toned:
    """Grey or RGB, and alpha if there is one more band."""
    colours = 3 if values.shape[2] > 2 else 1
    picture, levels = stretched(values[..., :colours], rgb=colours == 3, nodata=nodata)
    if values.shape[2] > colours and (opaque := np.nanmax(alpha := values[..., colours])) > 0:
        picture.putalpha(Image.fromarray(np.rint(np.nan_to_num(alpha / opaque).clip(0) * 255).astype(np.uint8)))
    return picture, levels
