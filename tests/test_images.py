import numpy as np
import pytest
from conftest import encoded_as
from PIL import Image, ImageCms, ImageFilter, ImageOps
from pillow_heif import register_heif_opener

import stylediff
from stylediff.data.decode import decode
from stylediff.data.media import UnreadableImage
from stylediff.data.properties import is_featureless, measure
from stylediff.scenes import Scene, render

register_heif_opener()
PICTURE = render(Scene(1), (192, 108))


def difference(content, expected):
    return np.abs(np.asarray(decode(content).pixels, float) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_every_orientation_is_undone(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    pixels = np.asarray(PICTURE)
    turns, mirrored = {1: (0, 0), 2: (0, 1), 3: (2, 0), 4: (2, 1), 5: (3, 1), 6: (1, 0), 7: (1, 1), 8: (3, 0)}[
        orientation
    ]
    stored = np.rot90(pixels, turns)[:, :: -1 if mirrored else 1]
    content = encoded_as(Image.fromarray(stored), kind, exif=exif.tobytes())
    assert difference(content, PICTURE) < 8
    assert (decode(content, 20).width, decode(content, 20).height) == PICTURE.size


@pytest.mark.parametrize("white", [255, 255 * 16, 4095, 255 * 256, 65535])
def test_deep_grey_is_well_exposed_and_keeps_its_units(white):
    grey = np.asarray(PICTURE.convert("L"))
    content = encoded_as(Image.fromarray(np.rint(grey * (white / 255)).astype(np.uint16)), "PNG")
    assert difference(content, ImageOps.autocontrast(Image.fromarray(grey), 0.5)) < 1
    assert decode(content).levels.mean == pytest.approx(grey.mean() * white / 255, rel=0.01)


def test_transparency_is_over_white_and_cmyk_is_converted():
    assert difference(encoded_as(Image.new("RGBA", (4, 4), (255, 0, 0, 0)), "PNG"), Image.new("L", (4, 4), 255)) == 0
    assert difference(encoded_as(PICTURE.convert("CMYK"), "JPEG", quality=95), PICTURE) < 3


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "empty"), (b"<html>", "not an image"), (encoded_as(PICTURE, "JPEG")[:3000], "truncated")],
)
def test_unreadable_content_gives_the_reason(content, reason):
    with pytest.raises(UnreadableImage, match=reason):
        decode(content)


@pytest.mark.parametrize("quality", [30, 50, 75, 95])
def test_jpeg_quality_is_recovered(quality):
    assert decode(encoded_as(PICTURE, "JPEG", quality=quality)).jpeg_quality == pytest.approx(quality, abs=1)


def test_pixel_properties_follow_their_causes():
    changed = [
        PICTURE.point(lambda value: value // 2),
        PICTURE.filter(ImageFilter.GaussianBlur(2)),
        PICTURE.convert("L"),
    ]
    plain, dark, blurred, grey = (measure(decode(image)) for image in [PICTURE, *changed])
    assert dark["brightness"] == pytest.approx(plain["brightness"] / 2, abs=0.01)
    assert dark["sharpness"] == pytest.approx(plain["sharpness"], rel=0.15)
    assert blurred["sharpness"] < 0.7 * plain["sharpness"]
    assert grey["greyscale"] and not plain["greyscale"]


def test_blank_and_noise_are_featureless():
    noise = [np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8) for side in (32, 500)]
    images = [PICTURE, render(Scene(2, "night", "fog")), Image.new("RGB", (9, 9), "red"), *map(Image.fromarray, noise)]
    assert is_featureless(np.stack([measure(decode(image)) for image in images])).tolist() == [0, 0, 1, 1, 1]


def test_damaged_exif_and_profiles_are_ignored():
    assert difference(encoded_as(PICTURE, "PNG", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense"), PICTURE) == 0


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_profile_is_applied(mode):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    content = encoded_as(Image.new("RGB", (4, 4), "red").convert(mode), "PNG", icc_profile=swapped)
    assert difference(content, Image.new("RGB", (4, 4), "blue")) < 1


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF"])
def test_an_animation_gives_its_first_frame(kind):
    assert difference(encoded_as(PICTURE, kind, save_all=True, append_images=[PICTURE.rotate(180)]), PICTURE) < 8


def test_lossless_containers_give_one_vector_and_any_shape_works(tmp_path):
    for suffix in "png", "bmp", "tif", "webp", "ppm", "jp2":
        PICTURE.save(tmp_path / f"picture.{suffix}", lossless=True)
    assert not np.ptp(stylediff.embed(tmp_path).vectors, axis=0).any()
    assert len(stylediff.embed([PICTURE.resize(size) for size in [(1, 1), (20_000, 2), (1, 9_000)]])) == 3
