"""Vectors from two machines are comparable or refused."""

import sqlite3
from contextlib import closing, contextmanager
from functools import partial

import numpy as np
import pytest

import stylediff
from stylediff import StyleDiffError
from stylediff.base.arrays import unit_rows
from stylediff.encoders import siglip_graph
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.probe import probe_pictures, probes_agree
from stylediff.encoders.quantization import WEIGHT_LIMIT
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip import SiglipEncoder


@contextmanager
def other_machine(cache=None):
    """It shifts every vector one way."""
    vectors = SiglipEncoder._vectors
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SiglipEncoder, "_vectors", lambda *given: unit_rows(vectors(*given) + np.float32(0.1)))
        if cache:
            patch.setenv("STYLEDIFF_CACHE", str(cache))
        yield


def test_files_from_a_machine_that_computes_differently_are_refused(few, tmp_path):
    with other_machine(tmp_path / "cache"):
        stylediff.embed(few, out=tmp_path / "vectors.npz")
        stylediff.statistics(few, features="siglip", out=tmp_path / "statistics.npz")
        gathered = stylediff.Accumulator("siglip").update(np.zeros((2, 8, 8, 3)))
    for attempt in (
        lambda: stylediff.compare(tmp_path / "vectors.npz", few),
        lambda: stylediff.select(stylediff.embed(few), tmp_path / "vectors.npz", 1),
        lambda: stylediff.metrics(tmp_path / "statistics.npz", few),
        lambda: stylediff.Accumulator("siglip").update(np.zeros((2, 8, 8, 3))).merge(gathered),
    ):
        with pytest.raises(StyleDiffError, match="on one machine"):
            attempt()


def test_a_fully_cached_run_has_the_probe_and_loads_no_model(few, empty_cache, monkeypatch):
    (few / "empty.png").touch()
    first = stylediff.embed(few)
    monkeypatch.setattr(SiglipEncoder, "_load", None)
    assert first.probe is not None
    assert np.array_equal(stylediff.embed(few.rename(few.with_name("moved"))).probe, first.probe)


def test_a_cache_from_another_machine_is_made_again(few, tmp_path, monkeypatch):
    expected = stylediff.embed(few)
    monkeypatch.setenv("STYLEDIFF_CACHE", str(tmp_path / "cache"))
    with other_machine():
        stylediff.embed(sorted(few.iterdir())[:3])
    with pytest.warns(UserWarning, match="computes differently"):
        result = stylediff.embed(few)
    assert np.array_equal(result.vectors, expected.vectors) and np.array_equal(result.probe, expected.probe)


@pytest.mark.filterwarnings("ignore:The cache held")
@pytest.mark.parametrize(("machine", "embedded"), [("x86_64", 4), ("arm64", 7)])
def test_entries_without_a_probe_are_kept_except_on_arm(few, encoded, empty_cache, monkeypatch, machine, embedded):
    monkeypatch.setattr("platform.machine", lambda: machine)
    stylediff.embed(sorted(few.iterdir())[:3])
    with closing(sqlite3.connect(next(empty_cache.rglob("*.sqlite")))) as database, database:
        database.execute("DELETE FROM probes")
    assert stylediff.embed(few).probe is not None
    assert len(encoded) == embedded


def test_kleidiai_is_switched_off(few, empty_cache):
    stylediff.embed(few)
    options = open_session(str(next(empty_cache.rglob("*.onnx"))), threads=1).get_session_options()
    assert options.get_session_config_entry("mlas.disable_kleidiai") == "1"


def linear_scaled_by_row(graph, x, weight, bias, by_token=False):
    """What KleidiAI does in place of DynamicQuantizeMatMul."""
    step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-12) / WEIGHT_LIMIT
    zero, last = np.array(0, np.float32), np.array([-1])
    high, low = (graph.op(end, graph.op(f"Reduce{end}", x, last), zero) for end in ("Max", "Min"))
    scale = graph.op("Div", graph.op("Sub", high, low), np.array(255, np.float32))
    rounded = graph.op("Mul", graph.op("Round", graph.op("Div", x, scale)), scale)
    return graph.exact_linear(rounded, np.rint(weight / step) * step, bias)


@pytest.mark.real_model
@pytest.mark.parametrize("grid", [10, 14])
def test_the_probe_tells_scaling_by_row_from_rounding(grid, monkeypatch):
    """In the plain conversion, which is the one that such scaling moves far."""
    checkpoint, rng = Checkpoint(), np.random.default_rng(0)

    def weights(noise, name):
        tensor = checkpoint.tensor("vision", name)
        return (tensor * rng.normal(1, noise, tensor.shape)).astype(np.float32) if "norm" in name else tensor

    def probe(noise):
        graph = siglip_graph.vision_graph(partial(weights, noise), checkpoint.tower("vision"), grid, "int8")
        session = open_session(graph.SerializeToString(), threads=1)
        return unit_rows(np.vstack([session.run(None, {"pixels": each})[0] for each in probe_pictures(16 * grid)]))

    usual, rounded_otherwise = probe(0), probe(1e-6)
    assert (usual * rounded_otherwise).sum(axis=1).min() < 0.9999
    assert probes_agree(usual, rounded_otherwise)
    monkeypatch.setattr(siglip_graph._Builder, "linear", linear_scaled_by_row)
    by_row = probe(0)
    assert not probes_agree(usual, by_row) and not probes_agree(rounded_otherwise, by_row)
