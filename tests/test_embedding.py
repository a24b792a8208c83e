import json
import os
import shutil

import numpy as np
import pytest
from conftest import write_tiny_model
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.embedding import cache


def test_known_content_is_not_embedded_again(few, encoded):
    first = stylediff.embed(few)
    assert np.array_equal(stylediff.embed(few).vectors, first.vectors)
    assert np.array_equal(stylediff.embed(few.rename(few.with_name("moved"))).vectors, first.vectors)
    assert len(encoded) == 4


def test_a_file_replaced_with_the_same_size_and_time_is_noticed(tmp_path, encoded):
    path = tmp_path / "image.bmp"
    Image.new("RGB", (9, 9), "red").save(path)
    before, status = stylediff.embed([path]).vectors, path.stat()
    Image.new("RGB", (9, 9), "blue").save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not np.allclose(stylediff.embed([path]).vectors, before)


def test_each_encoder_has_its_own_entries(few, encoded, tmp_path):
    stylediff.embed(few)
    stylediff.embed(few, detail="full")
    stylediff.embed(few, model=write_tiny_model(tmp_path / "other", seed=1))
    assert list(cache.cache_info().vectors_by_encoder.values()) == [4, 4, 4]


def test_skipped_files_leave_every_vector_with_its_path(few):
    paths, clean = sorted(few.iterdir()), stylediff.embed(few)
    (few / "empty.jpg").touch()
    result = stylediff.embed([paths[2], few / "empty.jpg", few / "gone.jpg", Image.open(paths[0])])
    assert [entry.reason for entry in result.skipped] == ["empty file", "no such file or directory"]
    assert result.indices.tolist() == [0, 3]
    assert np.array_equal(result.vectors, clean.vectors[[2, 0]])


def test_a_larger_sample_builds_on_a_smaller_one(day, encoded):
    assert set(stylediff.embed(day, sample=5).paths) < set(stylediff.embed(day, sample=12).paths)
    assert len(encoded) == 12


def test_a_vector_file_stands_in_for_its_folder(day, night, tmp_path):
    embedded = stylediff.embed(night, detail="full", out=tmp_path / "night.npz")
    with np.load(tmp_path / "night.npz") as stored:
        assert stored["paths"].tolist() == embedded.paths
        assert np.array_equal(stored["vectors"], embedded.vectors)
    direct = stylediff.compare(day, night, detail="full")
    assert direct.findings
    assert stylediff.compare(day, tmp_path / "night.npz").findings == direct.findings


def test_vectors_of_different_encoders_are_refused(few, tmp_path):
    full = stylediff.embed(few, detail="full")
    with pytest.raises(StyleDiffError, match="same space, detail"):
        stylediff.compare(full, stylediff.embed(few))
    with pytest.raises(StyleDiffError, match="same space, detail"):
        stylediff.compare(full, few, detail="fast")
    with pytest.raises(StyleDiffError, match="unknown origin"):
        stylediff.compare(full.vectors, few)
    with pytest.raises(StyleDiffError, match="not from this model"):
        stylediff.compare(*[stylediff.embed(few, model=write_tiny_model(tmp_path / "other", seed=1))] * 2)


def test_bare_vectors_never_get_word_axes(day, night):
    result = stylediff.compare(stylediff.embed(day).vectors, stylediff.embed(night))
    assert result.findings[0].name.startswith("axis ")
    with pytest.raises(StyleDiffError, match=r"^ask needs the words space"):
        stylediff.compare(stylediff.embed(day).vectors, stylediff.embed(night), ask="night")


def test_bad_vector_files_are_named(few, tmp_path):
    stylediff.embed(few, out=tmp_path / "cut.npz")
    os.truncate(tmp_path / "cut.npz", 300)
    np.save(tmp_path / "pickled.npy", np.array([{}]))
    np.savez(tmp_path / "newer.npz", vectors=np.ones((2, 2)), stylediff=json.dumps({"version": 3}).encode())
    np.savez(tmp_path / "other.npz", features=np.ones((2, 2)))
    messages = {"cut.npz": "damaged", "pickled.npy": "plain numbers", "newer.npz": "Upgrade", "other.npz": "'vectors'"}
    for name, message in messages.items():
        with pytest.raises(StyleDiffError, match=message):
            stylediff.compare(tmp_path / name, tmp_path / name)


def test_clearing_the_cache_spares_other_files(few, empty_cache):
    stylediff.embed(few)
    shutil.copytree(few, empty_cache / "models")
    cache.clear_cache()
    assert [path.name for path in empty_cache.iterdir()] == ["models"]
