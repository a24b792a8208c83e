"""DINOv2's class token, by the convention of FD-DINOv2: the whole image at 224 px, with no crop."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.options import option
from stylediff.encoders.hub import HubEncoder
from stylediff.encoders.spec import EncoderSpec, Size

_SIDE = 224
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class Dinov2Encoder(HubEncoder):
    def __init__(self, size: Size, folder: Path | None) -> None:
        super().__init__(
            str(folder or f"facebook/dinov2-{size}"), f"give a folder that holds it as {option('weights')}"
        )
        weights = str(folder.absolute()) if folder else None
        self.spec = EncoderSpec("dinov2", weights, self.spec.digest, size=None if folder else size)

    def prepare(self, image: Image.Image) -> Any:
        import torch

        pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC), np.float32) / 255
        return {"pixel_values": torch.from_numpy((pixels - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]}
