"""Vectors for the parts of an image: SigLIP on tiles, and its pooling head on windows of their tokens."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import Floats, unit_rows
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.probe import probe_pictures
from stylediff.encoders.runtime import cached_session
from stylediff.encoders.spec import EncoderSpec
from stylediff.encoders.windows import most_distinct, pack_windows, sliding_windows, window_record

# benchmarks/regions.py falls with fewer kept windows. More take too much room.
_KEPT = 48
# In tokens.
_SIZE, _STRIDE = 3, 2


class _WindowSpec(EncoderSpec):
    @property
    def key(self) -> str:
        return f"{super().key}-{_KEPT}of{_SIZE}by{_STRIDE}"


class SiglipWindowEncoder:
    """On `tiles` by `tiles` squares, in 8-bit integers on the CPU. A tile takes twice as long as an ordinary vector.

    Each row that it gives holds the bytes of a `record`, so that windows are cached and collected as vectors are.
    """

    batch_size = 1

    def __init__(self, checkpoint: Checkpoint, tiles: int) -> None:
        self._checkpoint, self._tower, self._tiles = checkpoint, checkpoint.tower("vision"), tiles
        self._grid = self._tower.image_size // self._tower.patch_size
        self._members, self._boxes = sliding_windows(tiles * self._grid, _SIZE, _STRIDE)
        self._kept, self._side = min(_KEPT, len(self._boxes)), tiles * self._tower.image_size
        self._sessions: tuple[Any, Any] | None = None
        self._probe: Floats | None = None
        self._loading, self._probing = threading.Lock(), threading.Lock()
        self.decode_size = self._side
        self.record = window_record(self._kept, self._tower.hidden_size)
        self.spec = _WindowSpec("siglip", digest=checkpoint.digest, pixels=self._side, precision="int8r")

    def prepare(self, image: Image.Image) -> NDArray[np.uint8]:
        return np.asarray(image.resize((self._side, self._side), Image.Resampling.BICUBIC))

    def run(self, prepared: Sequence[NDArray[np.uint8]]) -> Floats:
        rows = []
        for vectors in map(self._vectors, prepared):
            kept = most_distinct(vectors, self._kept)
            rows.append(np.frombuffer(pack_windows(vectors[kept], self._boxes[kept]).tobytes(), np.float32))
        return np.stack(rows)

    def probe(self) -> Floats:
        with self._probing:
            if self._probe is None:
                means = [self._vectors(picture).mean(axis=0) for picture in probe_pictures(self._side)]
                self._probe = unit_rows(np.stack(means))
        return self._probe

    def _vectors(self, pixels: NDArray[np.uint8]) -> Floats:
        with self._loading:
            tower, head = self._sessions = self._sessions or self._load()
        tiles = [tile for strip in np.vsplit(pixels, self._tiles) for tile in np.hsplit(strip, self._tiles)]
        tokens = np.stack([tower.run(None, {"pixels": tile})[0] for tile in tiles])
        # Into the rows of the whole frame, so that a window can lie across tiles.
        tokens = tokens.reshape(self._tiles, self._tiles, self._grid, self._grid, -1).swapaxes(1, 2)
        return unit_rows(head.run(None, {"tokens": tokens.reshape(1, -1, tokens.shape[-1])})[0])

    def _load(self) -> tuple[Any, Any]:
        from stylediff.encoders.siglip_graph import token_graph, window_graph

        model, tower = (partial(self._checkpoint.tensor, "vision"), self._tower), f"siglip-{self.spec.digest}-tokens"
        return (
            cached_session(f"{tower}-int8r", lambda: token_graph(*model, self._grid, "int8r"), threads=1),
            cached_session(self.spec.key, lambda: window_graph(*model, self._members, "int8r"), threads=1),
        )
