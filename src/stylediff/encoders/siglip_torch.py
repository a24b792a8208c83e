"""SigLIP's vision tower in half precision, for a GPU."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from stylediff.base.arrays import Floats
from stylediff.base.torch_extra import exact_inference
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.hub import load_quietly
from stylediff.encoders.siglip_graph import token_layout


class TorchSiglip:
    def __init__(self, checkpoint: Checkpoint, grid: int, device: str) -> None:
        checkpoint.file("config.json")
        folder = checkpoint.file("model.safetensors").parent
        model = load_quietly("SiglipVisionModel", folder, use_safetensors=True, dtype=torch.float16)
        self._tower: Any = getattr(model, "vision_model", model).eval().to(device)
        cells, positions = token_layout(checkpoint.tensor("vision", "embeddings.position_embedding.weight"), grid)
        self._cells, self._positions = torch.tensor(cells, device=device), torch.tensor(positions).half().to(device)

    @exact_inference()
    def __call__(self, pixels: NDArray[np.uint8]) -> Floats:
        """Bytes go to the device, which is a quarter of the transfer."""
        x = torch.from_numpy(pixels).to(self._cells.device).permute(0, 3, 1, 2).half() / 127.5 - 1
        tokens = self._tower.embeddings.patch_embedding(x).flatten(2).transpose(1, 2)[:, self._cells] + self._positions
        hidden = self._tower.encoder(inputs_embeds=tokens).last_hidden_state
        vectors: Floats = self._tower.head(self._tower.post_layernorm(hidden)).float().cpu().numpy()
        return vectors
