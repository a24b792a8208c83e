"""Every file of a source is used, set aside or skipped, and none is shown in another's place."""

import io
import json
import os
import resource
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw

import stylediff
from stylediff import StyleDiffError
from stylediff.data import decoded
from stylediff.data.decode import decode_item
from stylediff.data.readers import read_table
from stylediff.data.storage import read_file

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1000\n"
RNG = np.random.default_rng(0)


def photo(side=64):
    return Image.fromarray(RNG.integers(0, 256, (side, side, 3), np.uint8))


def mask():
    ImageDraw.Draw(image := Image.new("L", (64, 64))).ellipse([9, 9, *RNG.integers(30, 60, 2)], 255)
    return image


def write(root, makers):
    for pattern, make in makers.items():
        for path in (root / pattern.format(number) for number in range(3)):
            path.parent.mkdir(parents=True, exist_ok=True)
            make().save(path)
    return root


@pytest.mark.parametrize(
    ("others", "set_aside"),
    [
        ({"masks/{}.png": mask}, {"mask": 3}),
        ({"SegmentationClass/{}.png": mask, "images/{}_gt.bmp": mask}, {"mask": 6}),
        ({"images/{}.png": mask}, {"mask": 3}),
        ({"depth/{}.png": lambda: photo().convert("L")}, {"depth map": 3}),
        ({"thumbnails/{}.jpg": lambda: photo(16)}, {"thumbnail": 3}),
        ({"mask/{}.jpg": photo, "thumbs_up/{}.jpg": photo, "depth_10m/{}.jpg": photo, "logos/{}.png": mask}, {}),
    ],
)
def test_companions_are_set_aside_and_classes_are_not(tmp_path, others, set_aside):
    root = write(tmp_path / "masks", {"images/{}.jpg": photo, **others})
    for source in root, shutil.make_archive(tmp_path / "set", "zip", root), root / "**/*":
        table = read_table(source)
        assert (table.set_aside, len(table)) == (set_aside, 3 if set_aside else 15)


def test_photos_may_be_named_as_masks_too(tmp_path):
    write(tmp_path, {"seg_train/images/{}.png": photo, "seg_test/masks/{}.png": mask})
    assert (len(table := read_table(tmp_path)), table.set_aside) == (3, {"mask": 3})


def test_masks_alone_are_a_set_and_are_not_picked_beside_photos(few, tmp_path, capsys):
    root = write(tmp_path / "field", {"images/{}.jpg": photo, "masks/{}.png": mask})
    for name in "labels.csv", ".DS_Store", "cloud.bin":
        (root / name).write_text("x")
    assert len(read_table(root / "masks")) == 3
    assert {path[-4:] for path in stylediff.select(few, root, 3).paths} == {".jpg"}
    line = f"Set aside in {root}: 3 masks, 1 hidden or system file, 1 .bin file, 1 label or text file."
    assert line in capsys.readouterr().err
    stylediff.embed(root, out=tmp_path / "set.npz")
    assert stylediff.embed(tmp_path / "set.npz").table.set_aside["mask"] == 3


def test_other_kinds_are_skipped_by_name(few):
    (few / "a.jxl").write_bytes(b"\xff\x0a" + bytes(64))
    (few / "a.nef").write_bytes(b"II*\0\x10\0\0\0CR\2\0" + bytes(64))
    (few / "c.jpg").write_text(POINTER)
    (few / "d.zip").write_text("PK")
    result = stylediff.embed(few)
    kinds = ["JPEG XL", "camera raw", "git lfs pull", "archive that is damaged"]
    assert len(result) == 4 and all(kind in entry.reason for kind, entry in zip(kinds, result.skipped, strict=True))


def test_what_a_camera_writes_beside_a_photo_or_a_clip(tmp_path):
    for name in "IMG_1.HEIC", "IMG_1.MOV", "2.jpg", "2.CR2", "clip.mov", "clip.jpg":
        (tmp_path / name).write_text("x")
    table = read_table(tmp_path)
    assert [os.path.basename(item.file) for item in table.items] == ["2.jpg", "IMG_1.HEIC", "clip.mov"]
    assert table.set_aside == {"live photo clip": 1, "raw original": 1, "thumbnail": 1}


@pytest.mark.parametrize("name", ["a.mp4", "a.parquet", "a.dcm", "a.zip", "a.csv"])
def test_a_pointer_is_named(tmp_path, name):
    (tmp_path / name).write_text(POINTER)
    with pytest.raises(StyleDiffError, match="git lfs pull"):
        read_table(tmp_path / name)


def test_without_the_extra_files_are_skipped_with_its_command(few, monkeypatch):
    monkeypatch.setattr(decoded, "find_spec", lambda _: None)
    for name in "a.mp4", "a.parquet", "a.dcm":
        (few / name).write_bytes(bytes(9))
    Image.new("F", (9, 9)).save(few / "float.tif")
    Image.new("I;16", (9, 9)).save(few / "plain.tif")
    result = stylediff.embed(few)
    assert len(result) == 5 and [entry.reason[-24:] for entry in result.skipped] == ["pip install '.[formats]'"] * 4


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return file.getvalue()


def contents(source):
    return sorted(read_file(item.file) for item in read_table(source).items)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_every_image_of_every_archive(tmp_path):
    (tmp_path / "preview.png").write_bytes(b"0")
    (tmp_path / "twins.zip").write_bytes(zipped([("a.png", b"1"), ("a.png", b"2")]))
    (tmp_path / "outer.zip").write_bytes(zipped([("inner.zip", zipped([("a.png", b"3")])), ("a.png", b"4")]))
    (tmp_path / "other.zip").write_bytes(zipped([("preview.png", b"5")]))
    (tmp_path / "unpacked.zip").write_bytes(zipped([("preview.png", b"0")]))
    assert contents(tmp_path) == [b"0", b"1", b"2", b"3", b"4", b"5"]
    assert read_table(tmp_path).set_aside == {"already unpacked archive": 1}


def test_more_archives_than_open_files(tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.zip").write_bytes(zipped([("a.png", b"%d" % number)]))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert len(set(contents(tmp_path))) == 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_links_in_a_tar(few, tmp_path):
    with tarfile.open(tmp_path / "links.tar", "w") as tar:
        tar.add(min(few.iterdir()), "a.png")
        tar.add(max(few.iterdir()), "blobs/1")
        for name, target in {"b.png": "elsewhere/b.png", "c.png": "a.png", "d.png": "blobs/1"}.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
    result = stylediff.embed(tmp_path / "links.tar")
    assert (len(result), result.table.set_aside) == (2, {"repeated link": 2})
    assert [entry.reason for entry in result.skipped] == ["a link to a file that is not in the archive"]


def test_stacks_of_images(few, tmp_path):
    stack = np.stack([Image.open(path) for path in sorted(few.iterdir())])
    np.save(tmp_path / "a.npy", stack)
    np.save(tmp_path / "b.npy", np.asfortranarray(stack.transpose(0, 3, 1, 2) / 255))
    np.savez(tmp_path / "c.npz", stack)
    np.savez_compressed(tmp_path / "d.npz", x=stack, masks=stack[..., 0], y=[5, 6, 7, 8])
    for name in "a.npy", "b.npy", "c.npz", "d.npz":
        assert np.array_equal((result := stylediff.embed(tmp_path / name)).vectors, stylediff.embed(few).vectors)
    assert (result.columns["y"].values.tolist(), result.table.set_aside) == ([5, 6, 7, 8], {"mask": 4})
    np.savez(tmp_path / "e.npz", train=stack[..., 0], test=stack[:1, ..., 1])
    table = read_table(tmp_path / "e.npz")
    assert table.columns["array"].cells.tolist() == ["train"] * 4 + ["test"]
    assert np.array_equal(np.asarray(decode_item(table.items[4]).pixels)[..., 0], stack[0, ..., 1])


@pytest.mark.parametrize("column", ["path", "Filename", "file_name", "image", "image_path"])
def test_the_usual_names_of_the_file_column(tmp_path, column):
    (tmp_path / "a.csv").write_text(f"age,{column}\n1,a.jpg\n2,\n")
    (tmp_path / "a.jsonl").write_text(f'{json.dumps({"age": 1, column: "a.jpg", "boxes": [[1]]})}\n\n{{"age": 2}}\n')
    for table in map(read_table, tmp_path.iterdir()):
        assert (table.file_of(0), table.excluded) == (str(tmp_path / "a.jpg"), {1: "the row names no file"})
        assert {name: each.values[0] for name, each in table.columns.items()} == {"age": 1}


@pytest.mark.parametrize(
    ("text", "message"), [('{"annotations": []}', "COCO"), ('{"file": "a.jpg"}\n{"file', "not valid JSON.*line 2")]
)
def test_json_that_cannot_be_used_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(StyleDiffError, match=message):
        read_table(tmp_path / "a.json")


@pytest.mark.parametrize("change", [os.remove, lambda path: photo().save(path)])
def test_a_vector_file_shows_and_copies_nothing_in_its_images_place(few, tmp_path, change):
    dev = stylediff.embed(few, out=tmp_path / "set.npz")
    picked = stylediff.select(dev, tmp_path / "set.npz", 4)
    change(max(few.iterdir()))
    with pytest.raises(StyleDiffError, match=r"1 of the picks .* have moved or changed"):
        picked.copy_to(tmp_path / "copies")
    assert not (tmp_path / "copies").exists()
    with pytest.warns(UserWarning, match="moved or changed"):
        assert picked.to_html().count("data:image/jpeg") == 3


def test_a_tilde_is_the_home_folder(few, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    stylediff.embed(few, out="~/x.npz")
    stylediff.select(few, "~/x.npz", 1, copy_to="~/x")
    assert sorted(os.listdir(tmp_path / "home")) == ["x", "x.npz"] and not (tmp_path / "~").exists()
