"""Sets as people really store them."""

import csv
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.data.readers import read_table

NAMES = ["a, b.JPEG", 'say "x".png', "two\nlines.png", "深い/ночь.jpg", "=1+1.png", "[1].png", "scraped.php", "none"]


def same_vectors(source, folder):
    return np.array_equal(stylediff.embed(source).vectors, stylediff.embed(folder).vectors)


def test_any_name_works_and_no_file_counts_twice(few, tmp_path):
    root, original = tmp_path / "data" / "set [a]", next(few.iterdir())
    for name in [*NAMES, "._a.jpg", "__MACOSX/c.jpg", "@eaDir/d.jpg", "old.png.bak", "../beside/e.png"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, root / name)
    (root / "Thumbs.db").write_text("x")
    (root / "深い/loop").symlink_to(root)
    (root / "up").symlink_to(root.parent)
    (root / "深い/link.jpg").symlink_to(root / NAMES[0])
    (root / "深い/hard.jpg").hardlink_to(root / NAMES[0])
    (root / "dangling.jpg").symlink_to("nowhere")
    os.mkfifo(root / "pipe.jpg")
    result = stylediff.embed(root)
    assert sorted(os.path.relpath(path, root) for path in result.paths) == sorted(NAMES)
    assert [entry.reason for entry in result.skipped] == ["no such file or directory", "not a regular file"]

    table = stylediff.select(few, root, len(NAMES)).save(tmp_path).with_suffix(".csv")
    assert sorted(item.media for item in read_table(table).items) == sorted(result.paths)


def test_a_csv_that_we_write_holds_no_formula(few, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [shutil.copy(path, f"{start}x.png") for start, path in zip("=+-@", few.iterdir(), strict=True)]
    rows = list(csv.reader(stylediff.select(few, names, 4).to_csv().splitlines()))
    assert sorted(row[0] for row in rows[1:]) == sorted(f"./{name}" for name in names)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "\ufeffa, b.jpg\r\n\r\nsub/é.jpg \r\n"),
        ("windows.txt", '"a, b.jpg"\r\nsub\\é.jpg'),
        ("plain.csv", 'file,group\n"a, b.jpg",1\nsub/é.jpg,2\n'),
        ("excel.CSV", "\ufeffGroup;File\r\n1;a, b.jpg\r\n;\r\n2;sub/é.jpg\r\n"),
        ("titled.csv", "sep=;\rMy images;\r FILE ;group;\ra, b.jpg;1;\rsub/é.jpg;2;\r"),
        ("tabs.txt", "file\tgroup\na, b.jpg\t1\nsub/é.jpg\t2\n"),
        ("one column.csv", "File\r\na, b.jpg\r\nsub/é.jpg\r\n"),
    ],
)
def test_lists_are_relative_to_themselves(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    table = read_table(tmp_path / name)
    assert [item.media for item in table.items] == [str(tmp_path / "a, b.jpg"), str(tmp_path / "sub/é.jpg")]
    assert {heading: column.cells.tolist() for heading, column in table.columns.items()} == (
        {"group": ["1", "2"]} if "group" in text.lower() else {}
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("set.csv", b"label\ncat", "'file'"),
        ("set.csv", "file".encode("utf-16"), "UTF-8"),
        ("set.csv", "file\né.jpg".encode("cp1252"), "UTF-8"),
        ("set.xlsx", b"PK", "workbook"),
        ("set.zip", b"PK", "damaged"),
        ("set.tar", b"x", "damaged"),
    ],
)
def test_a_bad_source_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(StyleDiffError, match=message):
        read_table(tmp_path / name)


def test_a_file_listed_twice_counts_once(few):
    first, second, *_ = sorted(os.listdir(few))
    (few / "list.txt").write_text(f"{first}\n./{first}\n{second}")
    result = stylediff.embed(few / "list.txt")
    assert (result.indices.tolist(), [entry.reason for entry in result.skipped]) == ([0, 2], ["listed twice"])
    assert not result.skipped[0].unreadable


def test_many_skipped_files_are_said_loudly(run, few, tmp_path):
    (few / "empty.png").touch()
    done = run("compare", few, few)
    assert "WARNING: that is 20% of the set" in done.stderr
    assert "1 skipped" in done.stdout


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_is_read_in_place(few, day, tmp_path, kind):
    (few / "._clutter.png").touch()
    archive = shutil.make_archive(tmp_path / "set", kind, few)
    assert same_vectors(archive, few)
    stylediff.embed(archive, out=tmp_path / "set.npz")
    picked = stylediff.select(day, tmp_path / "set.npz", 2, copy_to=tmp_path / "copies")
    assert picked.to_html().count("data:image/jpeg") == 2
    assert all((few / path.name).read_bytes() == path.read_bytes() for path in (tmp_path / "copies").iterdir())


def test_shards_and_globs(few, tmp_path):
    (shards := tmp_path / "shards").mkdir()
    for number, path in enumerate(sorted(few.iterdir())):
        with tarfile.open(shards / f"part-{number:03}.tar", "w") as tar:
            tar.add(path, "sample.png")
            tar.add(__file__, "sample.txt")
    for source in shards, shards / "*.tar", shards / "part-{000..003}.tar", few / "*.png", tmp_path / "**/*.png":
        assert same_vectors(source, few)
    with pytest.raises(StyleDiffError, match="Nothing matches"):
        read_table(few / "*.gif")


def test_a_rewritten_archive_is_not_served_stale(few, tmp_path, encoded):
    for path in sorted(few.iterdir())[:2]:
        with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
            archive.write(path, "../same.png")
        assert same_vectors(tmp_path / "set.zip", [path])


class Dataset:
    def __init__(self, paths, item):
        self.paths, self.item, self.loaded = paths, item, 0

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        self.loaded += 1
        return self.item(Image.open(self.paths[index]))


@pytest.mark.parametrize(
    "item",
    [
        lambda image: image,
        lambda image: (image, 3),
        lambda image: {"label": 1, "photo": image},
        lambda image: {"image": {"bytes": Path(image.filename).read_bytes(), "path": None}},
        lambda image: image.filename,
        np.asarray,
        lambda image: (np.asarray(image).transpose(2, 0, 1) / np.float32(255), 0),
    ],
)
def test_a_dataset_is_read_lazily(few, item):
    paths = sorted(few.iterdir())
    result = stylediff.embed(Dataset([*paths, few / "gone.png"], item))
    assert np.array_equal(result.vectors, stylediff.embed(few).vectors)
    assert [entry.path for entry in result.skipped] == ["4"]
    stylediff.embed(large := Dataset(paths * 1000, item), sample=3)
    assert large.loaded == 3


def test_arrays_of_pixels_are_images_and_normalised_ones_are_refused(few):
    pixels = np.stack([Image.open(path) for path in sorted(few.iterdir())])
    assert same_vectors(pixels, few) and same_vectors(list(pixels), few)
    with pytest.raises(StyleDiffError, match="normalisation"):
        stylediff.embed(pixels / 60 - 2)
