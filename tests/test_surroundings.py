"""The machine and the libraries around stylediff."""

import errno
import json
import os
import shutil
import sqlite3
import sys
import threading
import time
from contextlib import closing
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import stylediff
from stylediff import StyleDiffError, cli
from stylediff.base import blas, threads
from stylediff.data import storage
from stylediff.embedding.cache import cache_info
from stylediff.encoders import checkpoint, hub


def test_a_read_only_cache_is_used(few, day, encoded, empty_cache, monkeypatch):
    def everything():
        return {path: path.read_bytes() for path in empty_cache.rglob("*") if path.is_file()}

    expected, before = stylediff.embed(few).vectors, everything()
    # Permissions would not stop a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).startswith(str(empty_cache)))
    result = stylediff.embed([*sorted(few.iterdir()), min(day.iterdir())])
    assert np.array_equal(result.vectors[:4], expected) and len(encoded) == 5
    assert everything() == before


def test_an_error_that_is_not_damage_keeps_the_cache(few, empty_cache):
    stylediff.embed(few)
    with closing(sqlite3.connect(next(empty_cache.rglob("*.sqlite")))) as database, database:
        database.execute("ALTER TABLE probes RENAME COLUMN checksum TO other")
    with pytest.raises(StyleDiffError, match="no such column"):
        stylediff.embed(few)
    assert sum(cache_info().vectors_by_encoder.values()) == 4


def test_a_file_just_rewritten_is_not_trusted_where_ctime_is_creation(monkeypatch):
    status = SimpleNamespace(st_ctime=0, st_mtime=time.time())
    monkeypatch.setattr(storage, "fingerprint", lambda _: "stamp")
    monkeypatch.setattr(storage, "os", SimpleNamespace(stat=lambda _: status))
    assert storage.stamp("a.png") is None
    status.st_mtime = 0
    assert storage.stamp("a.png") == "stamp"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_fit_a_container(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(threads, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.usable_cores() == cores


def test_a_quoted_pattern_is_not_expanded_on_windows(monkeypatch):
    given = {}
    monkeypatch.setattr(cli, "use_flags", lambda _: None)
    monkeypatch.setitem(sys.modules, "stylediff.cli.app", SimpleNamespace(FLAGS={}, app=given.update))
    assert cli._run() == 0 and given["windows_expand_args"] is False


@pytest.fixture
def downloads(monkeypatch):
    """The files that are asked of the Hub."""
    names = []
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name, **__: names.append(name) or name)
    return names


def test_the_first_download_brings_what_a_later_phrase_needs(downloads):
    checkpoint.Checkpoint().file("model.safetensors")
    assert sorted(downloads) == ["config.json", "model.safetensors", "tokenizer.json"]


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "full"), RuntimeError("No space left on device (os error 28)")]
)
def test_a_full_disk_is_not_blamed_on_the_network(downloads, error):
    with pytest.raises(StyleDiffError, match="the disk is full"), checkpoint.from_hub("any/model", ""):
        raise error


def test_a_cached_model_in_shards_needs_no_network(tiny_model, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_model, tmp_path / "snapshot")
    (folder / "model.safetensors").rename(folder / "model-1.safetensors")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"x": "model-1.safetensors"}}))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda _, name: str(folder / name))
    monkeypatch.setattr(hub, "from_hub", None)
    assert hub._download("any/model", "") == folder


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the torch extra")
def test_a_program_keeps_its_logging_and_progress(tiny_model):
    from huggingface_hub.utils import are_progress_bars_disabled
    from transformers import logging

    def settings():
        return logging.get_verbosity(), logging.is_progress_bar_enabled(), are_progress_bars_disabled()

    logging.set_verbosity_warning()
    logging.enable_progress_bar()
    before = settings()
    hub.load_quietly("AutoConfig", tiny_model)
    assert settings() == before


@pytest.mark.parametrize("allowed", [1, 2])
def test_array_work_keeps_to_the_threads_that_blas_may_use_and_gives_them_back(allowed):
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def block(number):
        time.sleep(0.01)
        return threading.get_ident(), blas_threads(), blas.array_map(abs, [-number, 1])

    with threadpool_limits(allowed):
        before = blas_threads()
        workers, inside, results = zip(*blas.array_map(block, range(6)), strict=True)
        with pytest.raises(ZeroDivisionError):
            blas.array_map(lambda number: 1 / number, [1, 0])
        assert blas_threads() == before
    assert results == tuple([number, 1] for number in range(6)) and all(each <= {1} for each in inside)
    assert len(set(workers)) == min([threads.usable_cores(), *before, 6])


@pytest.mark.parametrize("shape", [(900, 700, 300), (300, 700, 900), (0, 5, 3), (4, 0, 3)])
def test_a_product_in_blocks_is_the_product(shape):
    left, right = (np.random.default_rng(0).normal(size=size) for size in (shape[:2], shape[1:]))
    with threadpool_limits(2), blas.one_blas_thread():
        np.testing.assert_allclose(blas.product(left, right), left @ right, atol=1e-9)
