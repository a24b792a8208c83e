"""ReStyle as an encoder: an image's vector is its point in StyleSpace."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.base.store import content_digest
from stylediff.base.torch_extra import require_extra
from stylediff.encoders.spec import EncoderSpec

if TYPE_CHECKING:
    from stylediff.stylegan.model import StyleModel

MODEL_IN_FOLDER = "model.safetensors"


def model_file(name: str | Path) -> Path:
    require_extra("A StyleGAN model", "torch")
    path = Path(name).expanduser()
    if not (path := path / MODEL_IN_FOLDER if path.is_dir() else path).is_file():
        raise StyleDiffError(
            f"There is no model file at {path}. Give a folder from train, or a .pt, .pkl or .safetensors file."
        )
    return path


class RestyleEncoder:
    batch_size = 16
    decode_size = None

    def __init__(self, path: Path) -> None:
        self._path = path
        self._loading = threading.Lock()
        self.spec = EncoderSpec("stylegan", str(path.absolute()), content_digest(path))

    @cached_property
    def model(self) -> "StyleModel":
        from stylediff.stylegan.files import load_model

        return load_model(self._path).ready()

    def channel_names(self) -> list[str]:
        return [f"layer {layer}, channel {channel}" for layer, channel in self.model.generator.channels()]

    def prepare(self, image: Image.Image) -> Image.Image:
        with self._loading:
            if self.model.encoder is None:
                raise StyleDiffError(
                    f"{self._path} has a generator but no encoder, so it cannot place real images in StyleSpace. "
                    f"Run train with {option('generator', 'FILE')} to give it one, or give a ReStyle checkpoint."
                )
        return self.model.to_target(image)

    def run(self, prepared: Sequence[Image.Image]) -> Floats:
        return np.ascontiguousarray(self.model.encode(prepared)[:, self.model.in_stylespace])
