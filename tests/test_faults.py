"""Kills, full disks, damaged caches and other runs."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.embedding import run as running
from stylediff.embedding.cache import cache_info
from stylediff.encoders.checkpoint import hub_file

# The tiny model is too quick to be caught in the middle.
SLOWED = """
import time
from stylediff.encoders.siglip import SiglipEncoder
run = SiglipEncoder.run
SiglipEncoder.run = lambda *given: (time.sleep(0.04), run(*given), print(flush=True))[1]
import stylediff.__main__
"""


@pytest.fixture
def start(day, tmp_path):
    def started(out="out.npz", **options):
        command = [sys.executable, "-c", SLOWED, "embed", day, "-o", out, "--threads", "2"]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    return started


@pytest.fixture(scope="module")
def clean(day):
    return stylediff.embed(day).vectors


def finishes(process, path, expected):
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    return np.array_equal(np.load(path)["vectors"], expected)


def test_twenty_kills_end_in_the_same_vectors(start, clean, empty_cache, tmp_path):
    rng = np.random.default_rng(0)
    for kill in range(20):
        with start() as process:
            if kill % 2:
                process.stdout.readline()
            time.sleep(rng.uniform(0, 0.12 if kill % 2 else 0.5))
            process.kill()
    assert sum(cache_info().vectors_by_encoder.values()) > 10
    assert finishes(start(), tmp_path / "out.npz", clean)


def test_ctrl_c_keeps_the_work_done(start, empty_cache):
    process = start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    for _ in range(10):
        process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert 10 <= sum(cache_info().vectors_by_encoder.values()) < 120


def test_a_full_disk_gives_a_message_and_keeps_the_work_done(start, clean, few, empty_cache, tmp_path):
    stylediff.embed(few)
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)))
    assert b"Make room" in process.communicate()[1]
    assert process.returncode == 2
    assert 10 < sum(cache_info().vectors_by_encoder.values()) < 120
    assert finishes(start(), tmp_path / "out.npz", clean)


def test_runs_share_a_new_cache(start, clean, empty_cache, tmp_path):
    processes = {name: start(name) for name in ("a.npz", "b.npz", "c.npz")}
    assert all(finishes(process, tmp_path / name, clean) for name, process in processes.items())


@pytest.mark.parametrize("damage", ["zeroblob(128)", "substr(vector, 9)", "NULL", "'text'"])
def test_a_damaged_entry_is_made_again(few, encoded, empty_cache, damage):
    expected = stylediff.embed(few).vectors
    with closing(sqlite3.connect(next(empty_cache.rglob("*.sqlite")))) as database, database:
        database.execute(f"UPDATE vectors SET vector = {damage} WHERE rowid = 2")
    for _ in range(2):
        assert np.array_equal(stylediff.embed(few).vectors, expected)
    assert len(encoded) == 5


def test_entries_without_a_checksum_are_made_again(few, encoded, empty_cache):
    expected = stylediff.embed(few)
    with closing(sqlite3.connect(next(empty_cache.rglob("*.sqlite")))) as database, database:
        database.execute("UPDATE vectors SET properties = substr(properties, 1, length(properties) - 4)")
    assert np.array_equal(stylediff.embed(few).properties, expected.properties)
    assert len(encoded) == 8


@pytest.mark.filterwarnings("ignore:The cache at")
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[::-1], lambda data: b""])
def test_every_file_of_the_cache_heals(few, empty_cache, damage):
    expected = stylediff.embed(few).vectors
    for path in filter(os.path.isfile, list(empty_cache.rglob("*"))):
        path.write_bytes(damage(path.read_bytes()))
    assert np.array_equal(stylediff.embed(few).vectors, expected)


def test_a_model_cut_short_is_downloaded_again(tiny_model, tmp_path, monkeypatch):
    (cut := tmp_path / "model.safetensors").write_bytes((tiny_model / "model.safetensors").read_bytes()[:9000])
    downloads = []
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: str(cut))
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **options: downloads.append(options) or "new")
    assert hub_file("any/model", "main", cut.name, "").name == "new"
    assert downloads == [{"revision": "main", "force_download": True}]


@pytest.mark.real_model
def test_a_plain_script_works_offline_and_leaves_the_data_alone(few, tmp_path, empty_cache):
    (script := tmp_path / "script.py").write_text(f"""
import sys
events = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and events.append(event))
import stylediff
stylediff.compare({str(few)!r}, {str(few)!r}, out={str(tmp_path / "out")!r})
print(events)
""")
    few.chmod(0o555)
    before = few.stat().st_mtime_ns
    assert subprocess.check_output([sys.executable, script], text=True) == "[]\n"
    assert few.stat().st_mtime_ns == before


def test_a_time_limit_gives_equal_random_samples_that_a_full_run_builds_on(day, night, encoded):
    # What the cache happens to hold must not bias the sample.
    stylediff.embed(sorted(night.glob("*night.png"))[:30])
    early = stylediff.compare(day, night, time_limit=1e-9)
    assert len(early.a) == 16 <= len(early.b) < 22
    assert early.b.paths == stylediff.embed(night, sample=len(early.b)).paths
    stylediff.compare(day, night)
    assert len(encoded) == 240


def test_a_long_run_says_how_long_it_will_take(few, empty_cache, monkeypatch, capsys):
    monkeypatch.setattr(running, "_SECONDS_TO_ESTIMATE", 0)
    monkeypatch.setattr(running, "_LONG_RUN", 0)
    stylediff.embed(few)
    assert "Embedding 4 images will take about 1 min" in capsys.readouterr().err


def test_mapped_vectors_keep_their_rows(few, tmp_path, monkeypatch):
    expected = stylediff.embed(few)
    monkeypatch.setattr("stylediff.embedding.collect._LEAST_MAPPED", 0)
    (few / "0.png").touch()
    mapped = stylediff.embed(few, out=tmp_path / "out.npz")
    assert np.array_equal(mapped.vectors, expected.vectors) and np.array_equal(mapped.properties, expected.properties)
    assert np.array_equal(np.load(tmp_path / "out.npz")["vectors"], expected.vectors)


def test_embed_overwrites_only_its_own_files(few, tmp_path):
    np.savez(tmp_path / "mine.npz", vectors=np.ones((2, 2)))
    with pytest.raises(stylediff.StyleDiffError, match="did not write it"):
        stylediff.embed(few, out=tmp_path / "mine.npz")
    assert [len(stylediff.embed(few, out=tmp_path / "ours.npz", sample=size)) for size in (2, 3)] == [2, 3]


def test_the_pixel_limit_under_a_memory_cap(tmp_path):
    Image.new("1", (20_000, 20_000)).save(tmp_path / "bomb.png")
    Image.new("L", (16_320, 12_240), 90).save(tmp_path / "phone.jpg")
    script = f"""
import resource, warnings, stylediff
from PIL import Image
warnings.simplefilter("error")
stylediff.embed([Image.new("RGB", (1, 1))], threads=1)
usual, used = Image.MAX_IMAGE_PIXELS, int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 10**6,) * 2)
result = stylediff.embed({str(tmp_path)!r}, threads=1)
print(result.properties["width"], result.skipped[0].reason, Image.MAX_IMAGE_PIXELS == usual)
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said == "[16320] 20,000 x 20,000 px is outside the limit of 250 megapixels True\n"
