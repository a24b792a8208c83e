"""A closer look at a large frame: SigLIP on 2 x 2 tiles, and its pooling head on windows of their tokens."""

import threading
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import unit_rows
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.runtime import cached_session
from stylediff.encoders.windows import most_distinct, pack_windows, sliding_windows

# benchmarks/regions.py falls with fewer tiles or kept windows. More take too long or too much room.
_TILES, _KEPT = 2, 48
# In tokens.
_SIZE, _STRIDE = 3, 2


class SiglipWindowEncoder:
    """Always in 8-bit integers on the CPU. An image takes about eight times as long as its ordinary vector."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._tower = checkpoint, checkpoint.tower("vision")
        self._grid = self._tower.image_size // self._tower.patch_size
        self._members, self._boxes = sliding_windows(_TILES * self._grid, _SIZE, _STRIDE)
        self._sessions: tuple[Any, Any] | None = None
        self._loading = threading.Lock()
        self.side = _TILES * self._grid * self._tower.patch_size
        self.key = f"siglip-{checkpoint.digest}-{self.side}px-int8r-{_KEPT}of{_SIZE}by{_STRIDE}"

    def windows(self, image: Image.Image) -> NDArray[Any]:
        with self._loading:
            tower, head = self._sessions = self._sessions or self._load()
        pixels = np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))
        tiles = [tile for strip in np.vsplit(pixels, _TILES) for tile in np.hsplit(strip, _TILES)]
        tokens = np.stack([tower.run(None, {"pixels": tile})[0] for tile in tiles])
        # Into the rows of the whole frame, so that a window can lie across tiles.
        tokens = tokens.reshape(_TILES, _TILES, self._grid, self._grid, -1).swapaxes(1, 2)
        vectors = unit_rows(head.run(None, {"tokens": tokens.reshape(1, -1, tokens.shape[-1])})[0])
        kept = most_distinct(vectors, min(_KEPT, len(vectors)))
        return pack_windows(vectors[kept], self._boxes[kept])

    def _load(self) -> tuple[Any, Any]:
        from stylediff.encoders.siglip_graph import token_graph, window_graph

        model = partial(self._checkpoint.tensor, "vision"), self._tower
        return (
            cached_session(f"{self.key}-tower", lambda: token_graph(*model, self._grid, "int8r"), threads=1),
            cached_session(f"{self.key}-head", lambda: window_graph(*model, self._members, "int8r"), threads=1),
        )
