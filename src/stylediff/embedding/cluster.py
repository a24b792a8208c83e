"""Embedding on a Dask cluster. The cache and the files stay with the client, so workers need only the model."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.base.torch_extra import require_extra
from stylediff.embedding.batch import Computed, Content, Encoded, Executor, compute
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.probe import require_agreeing_probes
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import EncoderSpec

_PATIENCE_SECONDS = 15
_LEAST_BATCH = 8
# A task's bytes pass through the scheduler, and Dask warns from 10 MB.
_LARGEST_TASK = 9 * 10**6
_building = threading.Lock()


@contextmanager
def cluster_executor(address: str, encoder: Encoder) -> Iterator[Executor]:
    require_extra(option("scheduler"), "distributed", extra="dask")
    import distributed

    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StyleDiffError(f"Cannot reach a Dask scheduler at {address}: {error}") from error

    def run(contents: Sequence[Content]) -> Computed:
        if len(contents) > 1 and sum(map(_size, contents)) > _LARGEST_TASK:
            first, second = run(contents[: len(contents) // 2]), run(contents[len(contents) // 2 :])
            require_agreeing_probes(("One worker", first.probe), ("another", second.probe))
            return Computed(first.outcomes + second.outcomes, second.probe if first.probe is None else first.probe)
        try:
            computed: Computed = client.submit(_on_worker, encoder.spec, contents, pure=False).result()
        except StyleDiffError as error:
            raise StyleDiffError(f"On a worker: {error}") from error
        except Exception as error:  # A lost scheduler, workers that keep dying, or workers without stylediff.
            raise StyleDiffError(f"The cluster failed ({error!r}). Run again to resume.") from error
        return computed

    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_SECONDS)
        except TimeoutError:
            raise StyleDiffError(f"The Dask scheduler at {address} has no workers.") from None
        # Twice the workers' threads, so that none waits for its next batch, and some for workers that join.
        yield Executor(run, max(_LEAST_BATCH, encoder.batch_size), 2 * sum(client.nthreads().values()) + 4)


def _size(content: Content) -> int:
    return len(content.content) if isinstance(content, Encoded) else 3 * content.pixels.width * content.pixels.height


def _on_worker(spec: EncoderSpec, contents: Sequence[Content]) -> Computed:
    with _building:
        encoder = _encoder(spec)
    return compute(encoder, contents)


@lru_cache(maxsize=1)
def _encoder(spec: EncoderSpec) -> Encoder:
    encoder = load_encoder(EncoderSpec(), like=spec)
    if encoder.spec.key != spec.key:
        raise StyleDiffError(f"The encoder is {encoder.spec.key}, but the client's is {spec.key}.")
    return encoder
