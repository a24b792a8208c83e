"""s3:// sources, against a local server."""

import shutil

import fsspec
import numpy as np
import pytest
from moto.server import ThreadedMotoServer

import stylediff
from stylediff.data import decode


@pytest.fixture(scope="module")
def store():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = "http://{}:{}".format(*server.get_host_and_port())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": address, "key": "test", "secret": "test"})
        store = fsspec.filesystem("s3")
        store.mkdir("bucket")
        yield store
    server.stop()


def test_folders_globs_lists_and_shards(store, few, tmp_path):
    names, expected = sorted(path.name for path in few.iterdir()), stylediff.embed(few).vectors
    store.put(f"{few}/", "bucket/set/", recursive=True)
    store.pipe("bucket/list.csv", "\n".join(["file", *(f"set/{name}" for name in names)]).encode())
    for kind in "tar", "zip":
        store.put(shutil.make_archive(tmp_path / "shard", kind, few), f"bucket/shard-0.{kind}")
    for source in "set", "set/", "set/*.png", "list.csv", "shard-{0..0}.tar", "shard-0.zip":
        assert np.array_equal(stylediff.embed(f"s3://bucket/{source}").vectors, expected), source
    stylediff.embed("s3://bucket/set", out=tmp_path / "set.npz")
    assert np.load(tmp_path / "set.npz")["paths"][0] == f"s3://bucket/set/{names[0]}"
    assert stylediff.select(few, tmp_path / "set.npz", 1).copy_to(tmp_path / "copies")[0].name in names
    with pytest.raises(stylediff.StyleDiffError, match="s3://absent/set"):
        stylediff.embed("s3://absent/set")


def test_only_changed_objects_are_fetched_again(store, few, monkeypatch):
    fetched, read_file = [], decode.read_file
    monkeypatch.setattr(decode, "read_file", lambda path: fetched.append(path) or read_file(path))
    first, second, *_ = few.iterdir()
    for path in first, first, second:
        store.put(str(path), "bucket/changing/a.png")
        assert np.array_equal(stylediff.embed("s3://bucket/changing").vectors, stylediff.embed([path]).vectors)
    assert fetched.count("s3://bucket/changing/a.png") == 2
