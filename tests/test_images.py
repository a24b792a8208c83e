import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

from stylediff import StyleDiffError
from stylediff.images.decode import UnreadableImage, decode
from stylediff.images.properties import is_featureless, measure
from stylediff.images.sources import list_images
from stylediff.scenes import Scene, render

PICTURE = render(Scene(1))


def encoded(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def difference(content, expected):
    return np.abs(np.asarray(decode(content).pixels, float) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_rotation_is_undone(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    content = encoded(PICTURE.rotate(90, expand=True), kind, exif=exif)
    assert difference(content, PICTURE) < 8
    assert (decode(content, 20).width, decode(content, 20).height) == PICTURE.size


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_deep_grey_keeps_its_tones(white):
    grey = PICTURE.convert("L")
    assert difference(encoded(Image.fromarray((np.asarray(grey) * (white / 255)).astype(np.uint16)), "PNG"), grey) < 1


def test_transparency_is_over_white_and_cmyk_is_converted():
    assert difference(encoded(Image.new("RGBA", (4, 4), (255, 0, 0, 0)), "PNG"), Image.new("L", (4, 4), 255)) == 0
    assert difference(encoded(PICTURE.convert("CMYK"), "JPEG", quality=95), PICTURE) < 3


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "empty"), (b"<html>", "not an image"), (encoded(PICTURE, "JPEG")[:3000], "truncated")]
)
def test_unreadable_content_gives_the_reason(content, reason):
    with pytest.raises(UnreadableImage, match=reason):
        decode(content)


@pytest.mark.parametrize("quality", [30, 50, 75, 95])
def test_jpeg_quality_is_recovered(quality):
    assert decode(encoded(PICTURE, "JPEG", quality=quality)).jpeg_quality == pytest.approx(quality, abs=1)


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


def test_a_folder_is_searched_once_without_clutter(tmp_path):
    for name in "a.JPEG", "sub/b.png", "sub/._b.png", "__MACOSX/c.jpg", "Thumbs.db":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    (tmp_path / "sub/link.jpg").symlink_to(tmp_path / "a.JPEG")
    assert list_images(tmp_path).pictures == [str(tmp_path / "a.JPEG"), str(tmp_path / "sub/b.png")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "\ufeffa, b.jpg\r\n\r\nsub/é.jpg \r\n"),
        ("plain.csv", 'file,group\n"a, b.jpg",1\nsub/é.jpg,2\n'),
        ("excel.CSV", "\ufeffGroup;File\r\n1;a, b.jpg\r\n;\r\n2;sub/é.jpg\r\n"),
    ],
)
def test_lists_are_relative_to_themselves(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    listing = list_images(tmp_path / name)
    assert listing.pictures == [str(tmp_path / "a, b.jpg"), str(tmp_path / "sub/é.jpg")]
    assert listing.columns == ({} if name == "list.txt" else {"group": ["1", "2"]})


@pytest.mark.parametrize(("content", "message"), [(b"path\na.jpg", "'file'"), ("file".encode("utf-16"), "UTF-8")])
def test_a_bad_csv_is_named(tmp_path, content, message):
    (tmp_path / "set.csv").write_bytes(content)
    with pytest.raises(StyleDiffError, match=message):
        list_images(tmp_path / "set.csv")
