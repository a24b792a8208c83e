"""The default encoder: SigLIP on ONNX Runtime, converted once and kept in the cache."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats, blocks, unit_rows
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import cache_folder, replacing
from stylediff.base.progress import with_progress
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.protocol import Origin

# The share of the trained side length at which each level sees an image.
DETAILS = {"fast": 5 / 7, "full": 1.0}


class SiglipEncoder:
    batch_size = 1

    def __init__(self, checkpoint: Checkpoint, detail: str = "fast") -> None:
        if detail not in DETAILS:
            raise StyleDiffError(f"Unknown detail '{detail}'. Choose from: {', '.join(DETAILS)}.")
        tower = checkpoint.tower("vision")
        self._checkpoint = checkpoint
        self._grid = round(tower.image_size // tower.patch_size * DETAILS[detail])
        self._side = self._grid * tower.patch_size
        self._session: Any = None
        self._loading = threading.Lock()
        self.decode_size = 2 * self._side
        folder = str(checkpoint.folder.absolute()) if checkpoint.folder else None
        self.origin = Origin(f"siglip-{checkpoint.digest}-{self._side}px-int8", "words", detail, folder)

    def encode(self, images: Sequence[Image.Image]) -> Floats:
        with self._loading:
            # Threads each take an image of their own: faster than sharing one, and the result cannot vary with them.
            self._session = self._session or _load(self._checkpoint, self.origin.key, self._grid, threads=1)
        resized = (image.resize((self._side, self._side), Image.Resampling.BICUBIC) for image in images)
        return unit_rows(np.vstack([self._session.run(None, {"pixels": np.asarray(image)})[0] for image in resized]))


def encode_texts(checkpoint: Checkpoint, texts: Sequence[str]) -> Floats:
    """Unit vectors in the same space as the images'."""
    from tokenizers import Tokenizer

    length = checkpoint.tower("text").max_position_embeddings
    tokenizer = Tokenizer.from_file(str(checkpoint.file("tokenizer.json")))
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id("</s>"))
    tokens = np.array([encoding.ids for encoding in tokenizer.encode_batch(list(texts))], np.int64)
    session = _load(checkpoint, f"siglip-{checkpoint.digest}-text", grid=None, threads=0)
    batches = blocks(len(tokens), 8)
    batches_run = with_progress(batches, len(batches), "Reading phrases", "batches")
    return unit_rows(np.vstack([session.run(None, {"tokens": tokens[rows]})[0] for rows in batches_run]))


def open_session(graph: str | bytes, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _load(checkpoint: Checkpoint, name: str, grid: int | None, threads: int) -> Any:
    """The vision tower on `grid` patches a side, or with no grid the text tower."""
    path = cache_folder() / "models" / f"{name}.onnx"
    if not path.exists():
        from stylediff.encoders.siglip_graph import text_graph, vision_graph

        part = "vision" if grid else "text"
        weights, tower = partial(checkpoint.tensor, part), checkpoint.tower(part)
        graph = vision_graph(weights, tower, grid) if grid else text_graph(weights, tower)
        with replacing(path) as unfinished:
            unfinished.write_bytes(graph.SerializeToString())
        del graph
    return open_session(str(path), threads)
