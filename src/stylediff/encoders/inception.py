"""The features of FID: float32 throughout, on fully decoded pixels."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.store import DIGEST_LENGTH, cached_array, content_digest
from stylediff.base.torch_extra import best_device, gpu
from stylediff.encoders import inception_weights
from stylediff.encoders.inception_layers import LAYERS
from stylediff.encoders.inception_resize import RESIZES
from stylediff.encoders.protocol import Origin
from stylediff.encoders.runtime import cached_session


def is_published(origin: Origin) -> bool:
    return origin.key.startswith(f"inception-{inception_weights.SHA256[:DIGEST_LENGTH]}-")


def parse_settings(settings: str) -> tuple[int, str]:
    """From 'LAYER:RESIZE', either of which may be left out."""
    layer, _, resize = settings.partition(":")
    layer, resize = layer or str(LAYERS[-1]), resize or "pytorch-fid"
    refuse_first(
        (layer not in map(str, LAYERS), f"Inception has no layer {layer}. Choose from: {str(LAYERS)[1:-1]}."),
        (resize not in RESIZES, f"Unknown resize '{resize}'. Choose from: {', '.join(RESIZES)}."),
    )
    return int(layer), resize


class InceptionEncoder:
    decode_size = None

    def __init__(self, settings: str, weights: Path | None) -> None:
        self.layer, resize = parse_settings(settings)
        if weights and not weights.is_file():
            raise StyleDiffError(f"There is no file at {weights}. The published weights are {inception_weights.URL}")
        self._weights, self._device, self._resize = weights, gpu(), RESIZES[resize]
        self._network: Callable[[Floats], Floats] | None = None
        self._loading = threading.Lock()
        self._name = f"inception-{content_digest(weights) if weights else inception_weights.SHA256[:DIGEST_LENGTH]}"
        self.batch_size = 32 if self._device else 1
        folder = str(weights.absolute()) if weights else None
        self.origin = Origin(f"{self._name}-{self.layer}-{resize}", f"inception:{self.layer}:{resize}", None, folder)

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
