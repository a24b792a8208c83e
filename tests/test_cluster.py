"""A real scheduler and two worker processes, on the loopback address."""

import threading
import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from distributed import LocalCluster

import stylediff
from stylediff.embedding import cluster
from stylediff.embedding.batch import Computed, Encoded
from stylediff.embedding.cache import cache_info
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.spec import EncoderSpec

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


def slow_down(dask_worker):
    from stylediff.encoders.siglip import SiglipEncoder

    run = SiglipEncoder.run
    SiglipEncoder.run = lambda *given: time.sleep(0.3) or run(*given)


def shift_vectors():
    from stylediff.encoders.siglip import SiglipEncoder

    vectors = SiglipEncoder._vectors
    SiglipEncoder._vectors = lambda *given: vectors(*given) + np.float32(0.1)


def test_workers_that_compute_differently_are_refused(day, empty_cache):
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as workers, workers.get_client() as client:
        client.run(slow_down)
        client.run(shift_vectors, workers=[min(client.nthreads())])
        with pytest.raises(stylediff.StyleDiffError, match="workers compute the encoder differently"):
            stylediff.embed(day, scheduler=workers.scheduler_address)


def test_a_killed_worker_changes_nothing(day, tmp_path, monkeypatch):
    (tmp_path / "bad.png").write_text("x")
    paths = [*sorted(day.iterdir()), tmp_path / "bad.png"]
    expected = stylediff.embed(paths)
    monkeypatch.setenv("STYLEDIFF_CACHE", str(tmp_path / "cache"))
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as workers, workers.get_client() as client:
        client.run(slow_down)
        done_at_kill = []

        def kill_halfway():
            while (done := sum(cache_info().vectors_by_encoder.values())) < 40:
                time.sleep(0.02)
            workers.workers[0].process.process._process.kill()
            done_at_kill.append(done)

        threading.Thread(target=kill_halfway, daemon=True).start()
        monkeypatch.setattr("stylediff.embedding.run.local_executor", None)
        result = stylediff.embed(paths, scheduler=workers.scheduler_address)
    assert done_at_kill[0] < 100
    assert np.array_equal(result.vectors, expected.vectors) and np.array_equal(result.properties, expected.properties)
    assert result.skipped == expected.skipped


def test_an_absent_scheduler_is_named(few, empty_cache, closed_port, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.5)
    with pytest.raises(stylediff.StyleDiffError, match="Cannot reach a Dask scheduler"):
        stylediff.embed(few, scheduler=f"tcp://127.0.0.1:{closed_port}")


def test_a_task_of_large_photos_stays_small(monkeypatch):
    sizes, encoder = [], load_encoder(EncoderSpec())

    def submit(function, spec, contents, pure):
        sizes.append(sum(len(each.content) for each in contents))
        return SimpleNamespace(result=lambda: Computed(["skipped"] * len(contents)))

    monkeypatch.setattr("distributed.Client", lambda *_, **__: MagicMock(submit=submit, nthreads=lambda: {"a": 1}))
    with cluster.cluster_executor("tcp://127.0.0.1:1", encoder) as executor:
        assert len(executor.run([Encoded(bytes(2 * 10**6), None)] * executor.batch_size).outcomes) == 8
    assert max(sizes) < 10**7
