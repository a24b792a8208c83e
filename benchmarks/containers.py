"""Speed and memory of clips and Parquet files.

containers.py speed CLIP     frames a second, against the same frames as JPEG files; and what a second run decodes
containers.py hour           peak memory over ten minutes and an hour of synthetic footage
containers.py parquet        peak memory with --sample 200, of 100,000 embedded images in one row group
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from common import print_row

import stylediff
from stylediff.base.files import cache_folder
from stylediff.data.decode import decode_item
from stylediff.data.parts import PartReader, video
from stylediff.data.readers import read_table
from stylediff.embedding.cache import _connect
from stylediff.scenes import Scene, render


def timed(source):
    """Images a second, with no vectors cached."""
    with _connect() as database:
        database.execute("DELETE FROM vectors")
    began = time.perf_counter()
    return len(stylediff.embed(source)) / (time.perf_counter() - began)


def speed(work, clip):
    with PartReader() as parts:
        began = time.perf_counter()
        frames = [decode_item(item, parts=parts).pixels for item in read_table(clip).items]
        decoding = len(frames) / (time.perf_counter() - began)
    (folder := work / "frames").mkdir()
    for number, frame in enumerate(frames):
        frame.save(folder / f"{number:06}.jpg", quality=90)
    stylediff.embed(frames[:1])
    rates = np.array([[timed(folder), timed(clip)] for _ in range(2)]).max(axis=0).tolist()
    print_row("frames", "JPEG files a second", "from the clip", "ratio", "the decoder alone")
    print_row(len(frames), *rates, rates[1] / rates[0], decoding)
    decoded, read = [], video.Clip.read
    video.Clip.read = lambda *given: decoded.append(1) or read(*given)
    stylediff.embed(clip)
    print_row("frames read in a second run", len(decoded))


def peak_megabytes(work, source, *options):
    command = [sys.executable, "-m", "stylediff", "embed", source, "-o", work / "out.npz", *options]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return usage.ru_maxrss // 1024


def hour(work):
    """Every frame is decoded and looked up. The scenes repeat, so that few need the encoder."""
    scenes = [av.VideoFrame.from_image(render(Scene(seed), (320, 180))).reformat(format="yuv420p") for seed in range(8)]
    with closing(av.open(str(clip := work / "hour.mp4"), "w")) as container:
        stream = container.add_stream("libx264", 2, {"preset": "ultrafast", "qp": "0"}, width=320, height=180)
        for number in range(7200):
            (frame := scenes[number // 60 % 8]).pts = number
            frame.time_base = Fraction(1, 2)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    for minutes in 10, 60:
        timed([render(Scene(0))])
        print_row(f"{minutes} minutes", f"{peak_megabytes(work, f'{clip}#t=,{60 * minutes}')} MB")


def parquet(work):
    if os.fork() == 0:  # The writer's memory would count as the reader's.
        render(Scene(0), (256, 256)).save(picture := io.BytesIO(), "JPEG", quality=90)
        rows = range(100_000)
        images = pa.array([picture.getvalue() + b"%d" % row for row in rows], pa.large_binary())
        table = pa.table({"image": pa.StructArray.from_arrays([images], ["bytes"]), "label": [row % 9 for row in rows]})
        pq.write_table(table, work / "set.parquet", compression="none")
        os._exit(0)
    os.wait()
    size = (work / "set.parquet").stat().st_size // 2**20
    print_row(f"a file of {size} MB", f"{peak_megabytes(work, work / 'set.parquet', '--sample', '200')} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        models = cache_folder() / "models"
        os.environ["STYLEDIFF_CACHE"] = folder
        if models.exists():
            shutil.copytree(models, cache_folder() / "models", ignore=shutil.ignore_patterns("*text*"))
        {"speed": speed, "hour": hour, "parquet": parquet}[sys.argv[1]](Path(folder), *sys.argv[2:])
