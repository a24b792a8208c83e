"""DINOv2's class token, by the convention of FD-DINOv2: the whole image at 224 px, with no crop."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.options import option
from stylediff.encoders.hub import HubEncoder
from stylediff.encoders.spec import EncoderSpec, Size

# Meta's code adds this to the patches a side when it resamples the positions. transformers does not.
POSITION_OFFSET = 0.1

_SIDE = 224
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class Dinov2Encoder(HubEncoder):
    def __init__(self, size: Size, folder: Path | None, position_offset: float | None) -> None:
        super().__init__(
            str(folder or f"facebook/dinov2-{size}"), f"give a folder that holds it as {option('weights')}"
        )
        weights = str(folder.absolute()) if folder else None
        self.spec = EncoderSpec(
            "dinov2", weights, self.spec.digest, size=None if folder else size, position_offset=position_offset
        )

    def prepare(self, image: Image.Image) -> Any:
        import torch

        pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC), np.float32) / 255
        return {"pixel_values": torch.from_numpy((pixels - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]}

    def _load(self) -> tuple[Any, Any]:
        processor, model = super()._load()
        # The models with registers were published without the offset.
        if self.spec.position_offset and model.config.model_type == "dinov2":
            stored = model.embeddings.position_embeddings
            stored.data = _resampled(stored.data, _SIDE // model.config.patch_size, self.spec.position_offset)
        return processor, model


def _resampled(positions: Any, side: int, offset: float) -> Any:
    """[1, class token and patches, width], on a grid of this side, which transformers then leaves as it is."""
    import torch

    stored_side = math.isqrt(positions.shape[1] - 1)
    if stored_side == side:
        return positions
    grid = positions[:, 1:].mT.unflatten(2, (stored_side, stored_side)).cpu()
    grid = torch.nn.functional.interpolate(grid, scale_factor=(side + offset) / stored_side, mode="bicubic")
    return torch.cat([positions[:, :1], grid.flatten(2).mT.to(positions.device)], 1)
