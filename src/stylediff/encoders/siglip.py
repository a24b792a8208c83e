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
from stylediff.encoders.siglip2 import SIGLIP2_CALIBRATION, SIGLIP2_DIGEST
from stylediff.encoders.spec import Detail, EncoderSpec, Precision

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
    """In 8-bit integers on the CPU, or in float16 on a GPU. Each precision's vectors have their own key."""

    def __init__(self, checkpoint: Checkpoint, detail: Detail = "fast", precision: Precision = "int8r") -> None:
        tower = checkpoint.tower("vision")
        self._checkpoint = checkpoint
        self._grid = round(tower.image_size // tower.patch_size * DETAILS[detail])
        self._side = self._grid * tower.patch_size
        self._precision, self.batch_size = precision, 32 if precision == "float16" else 1
        self._network: Callable[[NDArray[np.uint8]], Floats] | None = None
        self._probe: Floats | None = None
        self._loading, self._probing = threading.Lock(), threading.Lock()
        self.decode_size = 2 * self._side
        folder = str(checkpoint.folder.absolute()) if checkpoint.folder else None
        self.spec = EncoderSpec("siglip", folder, checkpoint.digest, detail, self._side, precision)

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
        if self._precision == "float16":
            require_extra("Matching vectors that a GPU made", "torch", "transformers")
            from stylediff.encoders.siglip_torch import TorchSiglip

            return TorchSiglip(self._checkpoint, self._grid, best_device())
        # Threads each take an image of their own: faster than sharing one, and the result cannot vary with them.
        session = cached_session(self.spec.key, self._converted, threads=1)
        return lambda batch: np.vstack([session.run(None, {"pixels": pixels})[0] for pixels in batch])

    def _converted(self) -> object:
        from stylediff.encoders.conversion import checked_vision_graph

        return checked_vision_graph(self._checkpoint, self._grid, self._precision)


@dataclass(frozen=True)
class SiglipTextEncoder:
    checkpoint: Checkpoint

    @property
    def digest(self) -> str:
        return self.checkpoint.digest

    @property
    def calibration(self) -> Calibration:
        return SIGLIP2_CALIBRATION if self.digest == SIGLIP2_DIGEST else CALIBRATION

    def encode(self, texts: Sequence[str]) -> Floats:
        from tokenizers import Tokenizer

        length = self.checkpoint.tower("text").max_position_embeddings
        tokenizer = Tokenizer.from_file(str(self.checkpoint.file("tokenizer.json")))
        # The core installs version 1, which must be compiled. transformers still holds the torch extra below that.
        reader: Any = getattr(tokenizer, "compile", lambda: tokenizer)()
        # Each text ends in its padding token. SigLIP 2 learned from lower case, but its tokenizer does not see to that.
        encoded = (list(reader.encode(text.lower()).ids) for text in texts)
        tokens = np.array([(ids[: length - 1] + ids[-1:] * length)[:length] for ids in encoded], np.int64)
        session = cached_session(f"siglip-{self.checkpoint.digest}-text", self._converted, threads=0)
        batches = blocks(len(tokens), 8)
        batches_run = with_progress(batches, len(batches), "Reading phrases", "batches")
        return unit_rows(np.vstack([session.run(None, {"tokens": tokens[rows]})[0] for rows in batches_run]))

    def _converted(self) -> object:
        from stylediff.encoders.siglip_graph import text_graph

        return text_graph(partial(self.checkpoint.tensor, "text"), self.checkpoint.tower("text"))
