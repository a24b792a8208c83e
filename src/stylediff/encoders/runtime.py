"""Sessions of ONNX Runtime, on graphs that are built once and kept in the cache."""

from collections.abc import Callable
from typing import Any

from stylediff.base.store import cached_file
from stylediff.base.threads import usable_cores


def open_session(graph: str | bytes, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or usable_cores()
    # A thread that spins while it waits takes the core from the one that it waits for.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On Arm with SME, KleidiAI scales 8-bit activations by row instead of by tensor, which shifts every vector.
    options.add_session_config_entry("mlas.disable_kleidiai", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def cached_session(name: str, build: Callable[[], Any], threads: int) -> Any:
    return open_session(
        str(cached_file(f"models/{name}.onnx", lambda path: path.write_bytes(build().SerializeToString()))), threads
    )
