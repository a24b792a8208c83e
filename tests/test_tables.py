"""Parquet files and data frames."""

import json
import os
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import stylediff
from stylediff import StyleDiffError
from stylediff.data.decode import load_item
from stylediff.data.parts import PartReader
from stylediff.data.readers import read_table


def write_hub_file(path, contents, **options):
    images = [{"bytes": content, "path": "x.png"} for content in contents]
    table = pa.table({"mask": images[::-1], "image": images, "label": [row % 2 for row in range(len(images))]})
    about = {"info": {"features": {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}}}
    pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(about)}), path, **options)
    return path


def test_embedded_images_as_the_hub_stores_them(few, tmp_path):
    files = [path.read_bytes() for path in sorted(few.iterdir())]
    (shards := tmp_path / "data").mkdir()
    write_hub_file(shards / "0.parquet", files[:3], row_group_size=2)
    write_hub_file(shards / "1.parquet", [files[3], None])
    result = stylediff.embed(shards, out=tmp_path / "set.npz")
    assert np.array_equal(result.vectors, stylediff.embed(few).vectors)
    assert result.columns["label"].cells.tolist() == ["cat", "dog", "cat", "cat"]
    assert [(entry.path[-15:], entry.reason) for entry in result.skipped] == [
        ("1.parquet#row=1", "the row holds no image")
    ]
    copies = stylediff.select(few, tmp_path / "set.npz", 4).copy_to(tmp_path / "copies")
    assert {path.read_bytes() for path in copies} == set(files) and {path.suffix for path in copies} == {".png"}


@pytest.mark.parametrize("group", [7, 1000])
def test_rows_in_any_order(tmp_path, group):
    table = read_table(write_hub_file(tmp_path / "a.parquet", [b"%d" % row for row in range(99)], row_group_size=group))
    rows = np.random.default_rng(0).permutation(99).tolist()
    with PartReader() as parts:
        assert [int(load_item(table.items[row], parts)) for row in rows] == rows


@pytest.mark.parametrize("cell", [str, lambda path: {"bytes": None, "path": path}])
def test_parquet_with_paths(few, tmp_path, cell):
    names = [f"few/{name}" for name in sorted(os.listdir(few))]
    pq.write_table(pa.table({"image": list(map(cell, names)), "age": [1, 2, None, 4]}), tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert [item.file for item in table.items] == [str(tmp_path / name) for name in names]
    np.testing.assert_array_equal(table.columns["age"].values, [1, 2, np.nan, 4])
    assert (len(whole := read_table(tmp_path)), whole.set_aside) == (4, {"label or text file": 1})


def test_a_parquet_file_that_cannot_be_used_is_named(tmp_path):
    pq.write_table(pa.table({"age": [1]}), tmp_path / "a.parquet")
    with pytest.raises(StyleDiffError, match="Parquet file with no embedded images, so it needs a column"):
        read_table(tmp_path / "a.parquet")
    os.truncate(tmp_path / "a.parquet", 50)
    with pytest.raises(StyleDiffError, match="damaged or unsupported Parquet"):
        read_table(tmp_path / "a.parquet")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_data_frame(few, frame):
    paths, expected = sorted(map(str, few.iterdir())), stylediff.embed(few).vectors
    others = {"Age": [1, 2, None, 4], "taken": [datetime(1970, 1, 2)] * 3 + [None], "tags": [["a"]] * 4}
    result = stylediff.embed(data := frame({"image_path": paths, **others}))
    assert np.array_equal(result.vectors, expected)
    assert {name: column.kind for name, column in result.columns.items()} == {"age": "number", "taken": "time"}
    embedded = frame({"image": [{"bytes": path.read_bytes()} for path in sorted(few.iterdir())]})
    vectors = frame({"embedding": expected.tolist(), **others})
    for source in (
        data["image_path"],
        embedded,
        vectors,
        vectors["embedding"],
        frame({f"x{n}": x for n, x in enumerate(expected.T)}),
    ):
        assert np.array_equal(stylediff.embed(source).vectors, expected)
    with pytest.raises(StyleDiffError, match="needs a column of paths"):
        stylediff.embed(frame({"label": ["cat"]}))


def test_a_filtered_frame_is_read_by_position(few):
    frame = pd.DataFrame({"path": sorted(few.iterdir())}).iloc[[3, 1]]
    assert stylediff.embed(frame).paths == stylediff.embed(frame["path"]).paths == list(map(str, frame["path"]))
