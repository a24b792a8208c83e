"""Clips as sources. Each frame of a test clip shows its own number, as the width of a white bar."""

import os
import shutil

import av
import numpy as np
import pytest
from conftest import likeness
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.data.decode import decode_item
from stylediff.data.parts import PartReader, video
from stylediff.data.readers import read_table
from stylediff.scenes import Scene, render

RATE = 10


def write_clip(path, frames, codec="libx264", rotation=0, rate=RATE, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate, {"g": "12", "qmin": "1", "qmax": "8"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")))
        container.mux(stream.encode())
    return path


def numbered(count):
    return [np.full((32, 128, 3), 255 * (np.arange(128)[:, None] < 2 * number), np.uint8) for number in range(count)]


def number_of(item, parts=None):
    return round(np.mean(np.asarray(decode_item(item, parts=parts).pixels) > 127) * 64)


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "clip.mp4", numbered(60))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mov", "a.ts", "a.h264", "mpeg4.avi"])
def test_a_frame_is_the_one_shown_at_its_time_in_any_order(tmp_path, name):
    path = write_clip(tmp_path / name, numbered(60), "mpeg4" if name.endswith("avi") else "libx264", rate=25)
    table = read_table(path, fps=2.5)
    assert [item.name for item in table.items] == [f"{path}#t={time}" for time in (0, 0.4, 0.8, 1.2, 1.6, 2)]
    assert list(map(number_of, table.items)) == [0, 10, 20, 30, 40, 50]
    with PartReader() as parts:
        assert [number_of(table.items[row], parts) for row in (0, 1, 5, 2, 2, 0)] == [0, 10, 50, 20, 20, 0]


def test_the_rate_the_span_and_the_columns(clip, tmp_path):
    assert (len(read_table(clip)), len(read_table(clip, fps=0.5)), len(read_table(clip, fps=99))) == (12, 3, 60)
    span = read_table(f"{clip}#t=2,3")
    assert span.columns["time"].values.tolist() == [item.time for item in span.items] == [2, 2.5]
    assert span.columns["clip"].cells.tolist() == [str(clip)] * 2
    (tmp_path / "clips.csv").write_text("file,weather\nclip.mp4,rain\nclip.mp4#t=1.3,sun")
    assert read_table(tmp_path / "clips.csv").columns["weather"].cells.tolist() == ["rain"] * 12 + ["sun"]
    assert len(read_table(shutil.make_archive(tmp_path.parent / "clips", "zip", tmp_path))) == 12
    with pytest.raises(StyleDiffError, match="fps must be above 0"):
        read_table(clip, fps=0)


def test_a_clip_whose_tags_are_not_utf8_is_read(tmp_path):
    clip = write_clip(tmp_path / "clip.mkv", numbered(10))
    clip.write_bytes(clip.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert b"caf\xe9" in clip.read_bytes()
    assert list(map(number_of, read_table(clip).items)) == [0, 5]


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_clip_is_upright(tmp_path, quarters):
    picture = render(Scene(1), (96, 64))
    path = write_clip(tmp_path / "a.mov", [np.rot90(picture, -quarters)], rotation=90 * quarters)
    assert likeness(decode_item(read_table(path).items[0]).pixels, picture) > 0.97


def test_a_clip_is_decoded_once_and_then_not_at_all(clip, encoded, monkeypatch):
    decoded, frames = [], video.Clip._decoded
    monkeypatch.setattr(video.Clip, "_decoded", lambda self: (decoded.append(1) or each for each in frames(self)))
    first = stylediff.embed(clip, fps=5)
    assert len(decoded) == 60
    assert np.array_equal(stylediff.embed(clip, fps=5).vectors, first.vectors)
    assert (len(decoded), len(encoded)) == (60, 30)


def test_a_time_limit_gives_a_random_sample_of_frames(clip, empty_cache):
    early = stylediff.embed(clip, fps=10, time_limit=1e-9)
    assert len(early) == 16 and early.paths == stylediff.embed(clip, fps=10, sample=16).paths


def test_frames_in_vector_files_reports_and_copies(few, tmp_path):
    scenes = [render(Scene(seed), (96, 64)) for seed in range(4)]
    clip = write_clip(tmp_path / "clip.mp4", list(map(np.asarray, scenes)), rate=2)
    stylediff.embed(clip, out=tmp_path / "clip.npz")
    picked = stylediff.select(few, tmp_path / "clip.npz", 4, copy_to=tmp_path / "copies")
    assert picked.to_html().count("data:image/jpeg") == 4
    assert sorted(os.listdir(tmp_path / "copies")) == [f"clip-t{time}.png" for time in (0.5, 0, 1.5, 1)]
    assert likeness(Image.open(tmp_path / "copies/clip-t1.png"), scenes[2]) > 0.97
    again = read_table(picked.save(tmp_path).with_suffix(".csv"))
    assert sorted(again.columns["time"].values) == [0, 0.5, 1, 1.5]


def test_a_clip_that_is_cut_short_keeps_its_start(tmp_path):
    noise = list(np.random.default_rng(0).integers(0, 256, (60, 32, 48, 3), np.uint8))
    path = write_clip(tmp_path / "a.mp4", noise, movflags="faststart")
    os.truncate(path, path.stat().st_size // 2)
    result = stylediff.embed(path)
    assert 4 <= len(result) <= 8 and len(result) + len(result.skipped) == 12


def test_what_cannot_be_used_is_named(clip, tmp_path, monkeypatch):
    (tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[:500])
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    assert list(read_table(tmp_path).excluded.values()) == ["damaged or unsupported video"] * 2
    monkeypatch.setattr(video, "MOST_FRAMES", 10)
    with pytest.raises(StyleDiffError, match=r"12 frames, and the limit is 10 a clip\. Lower fps"):
        read_table(clip)
