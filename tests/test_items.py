"""The table of items: regions, times and typed columns."""

import shutil

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.data.items import Column, Item, Region
from stylediff.data.readers import read_table


def listed(folder, *lines):
    (folder / "list.txt").write_text("\n".join(lines))
    return folder / "list.txt"


@pytest.fixture
def photo(few, tmp_path):
    return shutil.copy(min(few.iterdir()), tmp_path / "photo.png")


def test_a_region_is_embedded_as_its_crop(photo, tmp_path, encoded):
    fragments = ["#xywh=10,20,64,48", "#xywh=100,0,99,99", "", "#xywh=500,0,5,5", "#xywh=10,20,64,48"]
    source = listed(tmp_path, *(f"photo.png{fragment}" for fragment in fragments))
    result, whole = stylediff.embed(source, out=tmp_path / "out.npz"), Image.open(photo)
    assert result.table.items[0] == Item(str(photo), Region(10, 20, 64, 48), parent=str(photo))
    assert result.paths == [f"{photo}{fragment}" for fragment in fragments[:3]]
    assert result.properties[["width", "height"]].tolist() == [(64, 48), (28, 72), (128, 72)]
    assert [entry.unreadable for entry in result.skipped] == [True, False]
    assert stylediff.embed(tmp_path / "out.npz").table.items == result.table.items

    assert np.array_equal(stylediff.embed(source).vectors, result.vectors)
    assert np.array_equal(
        stylediff.embed([f"{shutil.copy(photo, tmp_path / 'moved.png')}{fragments[0]}"]).vectors[0], result.vectors[0]
    )
    assert len(encoded) == 3
    crops = [whole.crop((10, 20, 74, 68)), whole.crop((100, 0, 128, 72)), whole]
    assert np.array_equal(stylediff.embed(crops).vectors, result.vectors)


def test_a_region_is_in_upright_stored_pixels(tmp_path):
    pixels = np.zeros((400, 800), np.uint8)
    pixels[:, :400] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / "a.jpg", exif=exif)
    result = stylediff.embed(listed(tmp_path, "a.jpg#xywh=0,0,400,400", "a.jpg#xywh=0,400,400,400"))
    assert result.properties["brightness"] == pytest.approx([1, 0], abs=0.01)


def test_a_file_with_that_very_name_is_not_a_region(photo, tmp_path):
    odd = shutil.copy(photo, f"{photo}#xywh=1,2,3,4")
    assert read_table(listed(tmp_path, "photo.png#xywh=1,2,3,4")).items == [Item(odd)]


def test_picked_regions_are_shown_apart_and_copied_once(photo, few, tmp_path):
    source = listed(tmp_path, "photo.png#xywh=0,0,40,72", "photo.png#xywh=80,0,40,72")
    picked = stylediff.select(few, source, 2, copy_to=tmp_path / "copies")
    assert [path.name for path in (tmp_path / "copies").iterdir()] == ["photo.png"]
    assert len({part.partition('"')[0] for part in picked.to_html().split("data:image/jpeg")[1:]}) == 2


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "", "-2.5e1", "NA"], "number", [1, np.nan, -25, np.nan]),
        (["1970-01-02", "1970-01-01T02:00:01+02:00", ""], "time", [86_400, 1, np.nan]),
        (["1", "x"], "text", [np.nan] * 2),
        (["2024_01"], "text", [np.nan]),
        ([""], "text", [np.nan]),
    ],
)
def test_a_column_has_a_kind_that_subsets_keep(cells, kind, values):
    column = Column.of(cells)
    assert (column.kind, column.take([0]).kind, column.cells.tolist()) == (kind, kind, cells)
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("heading", "cell", "seconds"), [("taken", "1970-01-01 00:01", 60), ("Timestamp", "1.5", 1.5), ("age", "3", None)]
)
def test_times_come_from_a_column(tmp_path, heading, cell, seconds):
    table = read_table(listed(tmp_path, f"file,{heading}", f"a.jpg,{cell}", "b.jpg,"))
    assert [item.time for item in table.items] == [seconds, None]


def test_a_mask_takes_the_rows_that_it_marks(few):
    everything = stylediff.embed(few)
    part = everything.take([False, True, False, True])
    assert (part.indices.tolist(), part.paths) == ([1, 3], everything.paths[1::2])
    assert np.array_equal(part.vectors, everything.vectors[1::2])
    with pytest.raises(stylediff.StyleDiffError, match="each of the 4 rows"):
        everything.take([True])


def test_a_vector_file_keeps_the_kinds_of_its_columns(photo, tmp_path):
    source = listed(tmp_path, "file,size,time", "photo.png,1,2.5", "gone.png,large,3")
    stylediff.embed(source, out=tmp_path / "out.npz")
    stored = stylediff.embed(tmp_path / "out.npz").table
    assert (stored.columns["size"].kind, stored.items[0].time) == ("text", 2.5)


@pytest.mark.parametrize(
    ("cells", "plain"),
    [
        (["1,5", "1.200", "#DIV/0!"], ["1.5", "1200", "#DIV/0!"]),
        (["1,200.5", "3"], ["1200.5", "3"]),
        (["01/03/2026", "14/03/2026 09:30"], ["2026-03-01", "2026-03-14T09:30:00"]),
        (["3/1/2026", "3/14/2026"], ["2026-03-01", "2026-03-14"]),
    ],
)
def test_a_spreadsheets_numbers_and_dates(tmp_path, cells, plain):
    column = read_table(listed(tmp_path, "file;x", *(f"a.jpg;{cell}" for cell in cells), ";metres")).columns["x"]
    assert column.kind != "text" and column.cells.tolist() == [*plain, ""]


@pytest.mark.parametrize("cells", [["01/02/2026"], ["1,200"], ["about 3", "1", "2"]])
def test_a_doubtful_column_stays_text_and_says_so(tmp_path, cells):
    with pytest.warns(UserWarning, match=f"column 'x' .* '{cells[0]}'"):
        assert read_table(listed(tmp_path, "file;x", *(f"a.jpg;{cell}" for cell in cells))).columns["x"].kind == "text"
