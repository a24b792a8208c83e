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

# SigLIP and SigLIP 2 reach 0.998. In plain int8 they reach 0.98 and 0.92, and the second is ruined on photos.
_LEAST_COSINE, _LEAST_IN_PLAIN_INT8 = 0.99, 0.95


def checked_vision_graph(checkpoint: Checkpoint, grid: int, precision: Precision) -> onnx.ModelProto:
    tower = checkpoint.tower("vision")
    build = partial(vision_graph, partial(checkpoint.tensor, "vision"), tower, grid)

    def vectors(graph: bytes) -> Floats:
        session, pictures = open_session(graph, threads=0), probe_pictures(grid * tower.patch_size)
        return unit_rows(np.vstack([session.run(None, {"pixels": picture})[0] for picture in pictures]))

    exact = vectors(build("float32").SerializeToString())
    graph = build(precision)
    cosine = float((exact * vectors(graph.SerializeToString())).sum(axis=1).mean())
    least, remedy = _LEAST_COSINE, f"Use {option('space', 'hf:FOLDER')}, which runs a model in float32."
    if precision == "int8":
        least, remedy = _LEAST_IN_PLAIN_INT8, "Embed both sets again from their images."
    if not cosine >= least:
        raise StyleDiffError(
            f"In 8-bit integers, this model's vectors are too far from its own (cosine {cosine:.3f}). {remedy}"
        )
    return graph
