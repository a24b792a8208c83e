"""The features of FID: float32 throughout, on fully decoded pixels."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.store import DIGEST_LENGTH, cached_array, content_digest
from stylediff.base.torch_extra import best_device, gpu
from stylediff.encoders import inception_weights
from stylediff.encoders.inception_resize import RESIZES
from stylediff.encoders.runtime import cached_session
from stylediff.encoders.spec import EncoderSpec, Layer, Resize


def is_published(spec: EncoderSpec) -> bool:
    return spec.digest == inception_weights.SHA256[:DIGEST_LENGTH]


class InceptionEncoder:
    decode_size = None

    def __init__(self, weights: Path | None, layer: Layer = 2048, resize: Resize = "pytorch-fid") -> None:
        self.layer = layer
        if weights and not weights.is_file():
            raise StyleDiffError(f"There is no file at {weights}. The published weights are {inception_weights.URL}")
        self._weights, self._device, self._resize = weights, gpu(), RESIZES[resize]
        self._network: Callable[[Floats], Floats] | None = None
        self._loading = threading.Lock()
        self.batch_size = 32 if self._device else 1
        digest = content_digest(weights) if weights else inception_weights.SHA256[:DIGEST_LENGTH]
        self._name = f"inception-{digest}"
        self.spec = EncoderSpec(
            "inception", str(weights.absolute()) if weights else None, digest, layer=layer, resize=resize
        )

    def prepare(self, image: Image.Image) -> Floats:
        return self._resize(image)

    def run(self, prepared: Sequence[Floats]) -> Floats:
        with self._loading:
            self._network = self._network or self._load()
        return self._network(np.stack(prepared))

    def classifier(self) -> Floats:
        """[classes, 2048]. By convention, the Inception Score leaves out its bias."""
        return cached_array(f"models/{self._name}-classifier.npy", lambda: self._tensors()("fc.weight"))

    def _tensors(self) -> Callable[[str], Floats]:
        return inception_weights.read_weights(self._weights)

    def _load(self) -> Callable[[Floats], Floats]:
        if self._device:
            from stylediff.encoders.inception_torch import TorchInception

            return TorchInception(self._tensors(), self.layer, best_device())

        def build() -> object:
            from stylediff.encoders.inception_graph import inception_graph

            return inception_graph(self._tensors(), self.layer)

        session = cached_session(f"{self._name}-{self.layer}", build, threads=1)
        return lambda batch: np.vstack([session.run(None, {"pixels": pixels[None]})[0] for pixels in batch])
