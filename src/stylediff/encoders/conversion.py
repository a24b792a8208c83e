"""Checks a vision tower in 8-bit integers against itself in float32, before it is kept."""

from functools import partial

import numpy as np
import onnx

from stylediff.base.arrays import Floats, unit_rows
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.probe import probe_pictures
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip_graph import vision_graph
from stylediff.encoders.spec import Precision

LEAST_COSINE = 0.95


def checked_vision_graph(checkpoint: Checkpoint, grid: int, precision: Precision) -> onnx.ModelProto:
    tower = checkpoint.tower("vision")
    build = partial(vision_graph, partial(checkpoint.tensor, "vision"), tower, grid)

    def vectors(graph: bytes) -> Floats:
        session, pictures = open_session(graph, threads=0), probe_pictures(grid * tower.patch_size)
        return unit_rows(np.vstack([session.run(None, {"pixels": picture})[0] for picture in pictures]))

    exact = vectors(build("float32").SerializeToString())
    graph = build(precision)
    cosine = float((exact * vectors(graph.SerializeToString())).sum(axis=1).mean())
    if not cosine >= LEAST_COSINE:
        remedy = (
            "Embed both sets again from their images."
            if precision == "int8"
            else f"Use {option('space', 'hf:FOLDER')}, which runs a model in float32."
        )
        raise StyleDiffError(
            f"In 8-bit integers, this model's vectors are too far from its own (cosine {cosine:.2f}). {remedy}"
        )
    return graph
