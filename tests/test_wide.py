"""Pixels wider than 8 bits, many bands, odd alpha, and flaws that viewers pass over."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from conftest import encoded_as, likeness
from PIL import Image, ImageCms, PngImagePlugin

import stylediff
from stylediff.data.decode import decode
from stylediff.data.media import UnreadableImage
from stylediff.data.properties import is_blank
from stylediff.scenes import Scene, render

PHOTO = render(Scene(1), (96, 64))
RGB, GREY = np.asarray(PHOTO), np.asarray(PHOTO.convert("L"))
UNIT, WIDE = (GREY / 255).astype("f4"), GREY.astype("u2") * 257


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


def with_corner(values, value, side=1):
    values = values.copy()
    values[:side, :side] = value
    return values


def png_of_12_bits():
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    lines = zlib.compress(b"".join(b"\0" + (line.astype("u2") * 16).astype(">u2").tobytes() for line in RGB))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *PHOTO.size, 16, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", lines) + chunk(b"IEND", b"")


def png_with_long_text():
    (text := PngImagePlugin.PngInfo()).add_text("note", "x" * 2_000_000, zip=True)
    return encoded_as(PHOTO, "PNG", pnginfo=text)


def png_with_a_bad_checksum():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    content = bytearray(encoded_as(PHOTO, "PNG", icc_profile=profile))
    content[content.index(b"iCCP") + 30] ^= 1
    return bytes(content)


FILES = {
    "grey overshoot": tiff(with_corner(UNIT, 1.02)),
    "grey with no data": tiff(with_corner(UNIT, 3.4e38)),
    "grey with NaN": tiff(with_corner(UNIT, np.nan)),
    "grey hot pixel": encoded_as(Image.fromarray(with_corner(GREY.astype("u2") * 4, 65535)), "PNG"),
    "grey decibels": tiff(UNIT * 25 - 30),
    "grey signed": tiff((UNIT * 1400 - 1000).astype("i2")),
    "grey float64": tiff(GREY / 255),
    "grey big-endian LZW": tiff(UNIT, byteorder=">", compression="lzw"),
    "grey BigTIFF": tiff(UNIT, bigtiff=True),
    "grey turned": tiff(np.rot90(UNIT), extratags=[(274, "H", 1, 6)]),
    "grey white is zero": tiff(65535 - WIDE, photometric="miniswhite"),
    "grey planar": tiff(np.stack([WIDE] * 3), photometric="rgb", planarconfig="separate"),
    "grey 13 bands": tiff(np.dstack([WIDE] * 13), photometric="minisblack", planarconfig="contig"),
    "grey 5 bands of 8 bits": tiff(np.dstack([GREY] * 5), photometric="minisblack", planarconfig="contig"),
    "colour float": tiff((RGB / 255).astype("f4"), photometric="rgb"),
    "colour 12 bits": tiff(RGB.astype("u2") * 16, photometric="rgb"),
    "colour and infrared": tiff(np.dstack([RGB * np.uint16(9), WIDE]), photometric="minisblack", planarconfig="contig"),
    "colour 12-bit PNG": png_of_12_bits(),
    "colour JPEG XL": imagecodecs.jpegxl_encode(RGB, effort=1),
    "colour alpha zero": encoded_as(Image.fromarray(np.dstack([RGB, 0 * GREY])), "PNG"),
    "colour long text": png_with_long_text(),
    "colour bad checksum": png_with_a_bad_checksum(),
    "colour no end marker": encoded_as(PHOTO, "JPEG", quality=98, subsampling=0, progressive=True)[:-2],
    "grey in alpha": encoded_as(Image.fromarray(np.dstack([0 * RGB + 255, GREY])), "PNG"),
}


@pytest.mark.parametrize("name", FILES)
def test_it_looks_like_its_picture(name):
    pixels = decode(FILES[name]).pixels
    assert likeness(pixels, PHOTO if name.startswith("colour") else PHOTO.convert("L")) > 0.995
    assert np.std(pixels) > 0.9 * GREY.std()


def test_a_png_keeps_all_16_bits():
    assert np.array_equal(decode(FILES["colour 12-bit PNG"]).pixels, decode(FILES["colour 12 bits"]).pixels)


@pytest.mark.parametrize("declared", [[(42113, "s", 0, "-9999")], []])
def test_a_border_of_no_data_is_black_and_is_not_measured(declared):
    metres = 1000 + 500 * UNIT
    image = decode(tiff(with_corner(metres, -9999, side=30), extratags=declared))
    assert not np.asarray(image.pixels)[:30, :30].any()
    assert likeness(np.asarray(image.pixels)[30:, :, 0], GREY[30:]) > 0.995
    assert image.levels.mean == pytest.approx(metres.mean(), rel=0.04)


def test_a_few_marks_on_an_even_ground_show():
    assert np.asarray(decode(tiff(with_corner(0 * UNIT, 7, side=3))).pixels)[:3, :3].min() == 255


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_more_than_its_end_is_truncated(progressive):
    content = encoded_as(PHOTO, "JPEG", quality=95, progressive=progressive)
    with pytest.raises(UnreadableImage, match="truncated"):
        decode(content[: len(content) * 9 // 10])


def saved(folder, scenes, change):
    folder.mkdir()
    for path in sorted(scenes.iterdir())[:40]:
        Image.fromarray(change(np.asarray(Image.open(path).convert("L")))).save(folder / path.name, compress_level=1)
    return folder


def test_a_darker_set_is_reported_in_its_own_units(day, more_day, tmp_path):
    bright = saved(tmp_path / "bright", day, lambda grey: grey.astype("u2") * 256)
    dark = saved(tmp_path / "dark", more_day, lambda grey: grey.astype("u2") * 16)
    result = stylediff.compare(bright, dark, fail_above=0.5)
    [finding] = result.findings
    assert (finding.name, finding.more_in, result.gate.status) == ("raw brightness", "a", "failed")
    assert [1000 < float(value.replace(",", "")) < 4096 for value in finding.typical] == [False, True]


def test_the_peak_and_the_offset_do_not_change_the_picture():
    scaled = [(GREY / GREY.max() * peak).astype("u2") for peak in (4000, 4200)]
    first, *others = (np.asarray(decode(tiff(each)).pixels, int) for each in [*scaled, 29000 + GREY.astype("u2") * 4])
    assert max(np.abs(first - other).max() for other in others) <= 1


def test_white_shapes_on_a_clear_ground_are_not_blank(day, night, tmp_path):
    def in_alpha(grey):
        return np.dstack([np.full((*grey.shape, 3), 255, "u1"), grey])

    a, b = (stylediff.embed(saved(tmp_path / scenes.name, scenes, in_alpha)) for scenes in (day, night))
    assert not is_blank(a.properties).any()
    result = stylediff.compare(a, b)
    assert (result.verdict, result.in_both) == ("differs", ())


def test_levels_come_back_from_the_cache(tmp_path, encoded):
    (tmp_path / "a.tif").write_bytes(FILES["grey decibels"])
    first, second = (stylediff.embed([tmp_path / "a.tif"]).properties for _ in range(2))
    assert np.array_equal(first, second) and len(encoded) == 1
    assert second["raw_mean"][0] == pytest.approx(UNIT.mean() * 25 - 30, abs=0.1)
