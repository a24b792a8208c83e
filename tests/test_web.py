"""URLs, against a server on the loopback address that gives no ranges."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import numpy as np
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.utils import infer_storage_options

import stylediff

pytestmark = pytest.mark.lowest


class Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.server.refusals and self.command == "GET" and self.path.endswith(".png"):
            self.send_response(self.server.refusals.pop())
            self.send_header("Retry-After", "0")
            return self.end_headers()
        if "signed" in self.path and not self.path.endswith("?signature=a.b"):
            return self.send_error(403)
        return super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.refusals, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_urls_as_people_give_them(server, few, tmp_path):
    shutil.copytree(few, tmp_path / ".hidden/set")
    for name, kind in ("set", "zip"), ("signed", "zip"), ("shard-0", "tar"):
        shutil.make_archive(tmp_path / name, kind, few)
    (tmp_path / "signed.txt").write_text("\n".join(f"few/{path.name}" for path in sorted(few.iterdir())))
    signed = "signed.zip?signature=a.b", "signed.txt?signature=a.b"
    for source in "few/", "few", ".hidden/set/", "few/*.png", "set.zip", "shard-{0..0}.tar", *signed:
        assert np.array_equal(stylediff.embed(f"{server.url}/{source}").vectors, stylediff.embed(few).vectors), source


def test_a_busy_server_is_asked_again(server, few):
    server.refusals += [429, 503]
    assert len(stylediff.embed(f"{server.url}/few/")) == 4 and not server.refusals


class Hosted(MemoryFileSystem):
    """Like ftp and sftp: it needs the URL's host, and lists paths without it."""

    protocol = "hosted"

    def __init__(self, host):
        super().__init__()
        assert host == "server"

    @classmethod
    def _strip_protocol(cls, path):
        return "/" + infer_storage_options(path)["path"].strip("/")

    @staticmethod
    def _get_kwargs_from_urls(url):
        return {"host": infer_storage_options(url)["host"]}


def test_a_store_that_needs_its_host(few, monkeypatch):
    fsspec.register_implementation("hosted", Hosted, clobber=True)
    monkeypatch.setattr(Hosted, "store", {})
    for path in few.iterdir():
        Hosted("server").pipe_file(f"/server/{path.name}", path.read_bytes())
    assert np.array_equal(stylediff.embed("hosted://server/server").vectors, stylediff.embed(few).vectors)
