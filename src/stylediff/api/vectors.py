"""embed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import (
    SOURCES,
    Argument,
    DetailName,
    FrameRate,
    NpzFile,
    SampleSize,
    Scheduler,
    SiglipWeights,
    SpaceName,
    Threads,
    TimeLimit,
)

if TYPE_CHECKING:
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.load import Source


def embed(
    source: Annotated["Source", Argument("SOURCE", f"The set: {SOURCES}")],
    *,
    space: SpaceName = None,
    sample: SampleSize = None,
    fps: FrameRate = None,
    out: NpzFile = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Embedding":
    """Turn images into vectors, and with `out` write them to an .npz file that the other functions take."""
    from stylediff.embedding.load import embed_opened, open_source
    from stylediff.embedding.npz import require_writable
    from stylediff.embedding.run import EmbedOptions
    from stylediff.embedding.vector_file import write_vectors
    from stylediff.encoders.spec import parse_spec

    if out is not None:
        require_writable(Path(out), "vectors")
    opened = [open_source(source, "the images", fps)]
    [embedding] = embed_opened(
        opened, parse_spec(space, weights=model, detail=detail), EmbedOptions(sample, time_limit, threads, scheduler)
    )
    if out is not None:
        write_vectors(embedding, Path(out))
    return embedding
