"""The default encoder: SigLIP on ONNX Runtime, converted once and kept in the cache."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stylediff.base.arrays import Floats, blocks, unit_rows
from stylediff.base.progress import with_progress
from stylediff.base.threads import threaded_map
from stylediff.base.torch_extra import best_device, require_extra
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.probe import probe_pictures
from stylediff.encoders.protocol import Calibration
from stylediff.encoders.runtime import cached_session
from stylediff.encoders.spec import Detail, EncoderSpec

# The share of the trained side length at which each level sees an image.
DETAILS = {"fast": 5 / 7, "full": 1.0}
# From scripts/calibrate_presence.py; docs/method.md gives its data.
CALIBRATION = Calibration(
    present_score=0.089,
    present_match=0.129,
    faint_score=0.07,
    faint_match=0.121,
    good_match=0.239,
    two_clusters=3.423,
    clear_clusters=4.126,
)


class SiglipEncoder:
    """In 8-bit integers on the CPU, or with `half` in float16 on a GPU. Their vectors have different keys."""

    def __init__(self, checkpoint: Checkpoint, detail: Detail = "fast", half: bool = False) -> None:
        tower = checkpoint.tower("vision")
        self._checkpoint = checkpoint
        self._grid = round(tower.image_size // tower.patch_size * DETAILS[detail])
        self._side = self._grid * tower.patch_size
        self._half, self.batch_size = half, 32 if half else 1
        self._network: Callable[[NDArray[np.uint8]], Floats] | None = None
        self._probe: Floats | None = None
        self._loading, self._probing = threading.Lock(), threading.Lock()
        self.decode_size = 2 * self._side
        folder = str(checkpoint.folder.absolute()) if checkpoint.folder else None
        self.spec = EncoderSpec("siglip", folder, checkpoint.digest, detail, self._side, "float16" if half else "int8")

    def prepare(self, image: Image.Image) -> NDArray[np.uint8]:
        return np.asarray(image.resize((self._side, self._side), Image.Resampling.BICUBIC))

    def run(self, prepared: Sequence[NDArray[np.uint8]]) -> Floats:
        return self._vectors(prepared)

    def probe(self) -> Floats:
        with self._probing:
            if self._probe is None:
                pictures = probe_pictures(self._side)
                self._probe = np.vstack(list(threaded_map(lambda picture: self._vectors([picture]), pictures)))
        return self._probe

    def _vectors(self, prepared: Sequence[NDArray[np.uint8]]) -> Floats:
        with self._loading:
            self._network = self._network or self._load()
        return unit_rows(self._network(np.stack(prepared)))

    def _load(self) -> Callable[[NDArray[np.uint8]], Floats]:
        if self._half:
            require_extra("Matching vectors that a GPU made", "torch", "transformers")
            from stylediff.encoders.siglip_torch import TorchSiglip

            return TorchSiglip(self._checkpoint, self._grid, best_device())
        # Threads each take an image of their own: faster than sharing one, and the result cannot vary with them.
        session = _session(self._checkpoint, self.spec.key, self._grid, threads=1)
        return lambda batch: np.vstack([session.run(None, {"pixels": pixels})[0] for pixels in batch])


@dataclass(frozen=True)
class SiglipTextEncoder:
    checkpoint: Checkpoint
    calibration: Calibration = CALIBRATION

    @property
    def digest(self) -> str:
        return self.checkpoint.digest

    def encode(self, texts: Sequence[str]) -> Floats:
        from tokenizers import Tokenizer

        length = self.checkpoint.tower("text").max_position_embeddings
        tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        # The core installs version 1, which must be compiled. transformers still holds the torch extra below that.
        reader: Any = getattr(tokenizer, "compile", lambda: tokenizer)()
        # Each text ends in the token that is also its padding.
        encoded = (list(reader.encode(text).ids) for text in texts)
        tokens = np.array([(ids[: length - 1] + ids[-1:] * length)[:length] for ids in encoded], np.int64)
        session = _session(self.checkpoint, f"siglip-{self.checkpoint.digest}-text", grid=None, threads=0)
        batches = blocks(len(tokens), 8)
        batches_run = with_progress(batches, len(batches), "Reading phrases", "batches")
        return unit_rows(np.vstack([session.run(None, {"tokens": tokens[rows]})[0] for rows in batches_run]))


def _session(checkpoint: Checkpoint, name: str, grid: int | None, threads: int) -> Any:
    """The vision tower on `grid` patches a side, or with no grid the text tower."""

    def build() -> object:
        from stylediff.encoders.siglip_graph import text_graph, vision_graph

        part = "vision" if grid else "text"
        weights, tower = partial(checkpoint.tensor, part), checkpoint.tower(part)
        return vision_graph(weights, tower, grid) if grid else text_graph(weights, tower)

    return cached_session(name, build, threads)
