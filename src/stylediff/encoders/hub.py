"""Any transformers vision model as an encoder. Needs the [torch] extra."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.torch_extra import best_device, require_extra
from stylediff.encoders.checkpoint import content_digest, from_hub
from stylediff.encoders.protocol import Origin


class HubEncoder:
    """The model's pooled features, after its own preprocessing. Weights must be safetensors; no Hub code is run."""

    batch_size = 8
    decode_size = None

    def __init__(self, name: str) -> None:
        require_extra("An hf: space", "torch", "transformers")
        local = Path(name).expanduser()
        self._folder = local if local.is_dir() else _download(name)
        weights = sorted(self._folder.glob("*.safetensors"))
        if not weights or not (self._folder / "preprocessor_config.json").exists():
            raise StyleDiffError(f"{name} must be a vision model with .safetensors and preprocessor_config.json files.")
        files = [*weights, *sorted(self._folder.glob("*config.json"))]
        digest = hashlib.sha256("".join(map(content_digest, files)).encode()).hexdigest()[:16]
        self.origin = Origin(f"hf-{digest}", f"hf:{local.absolute() if local.is_dir() else name}")
        self._loaded: tuple[Any, Any] | None = None
        self._running = threading.Lock()

    def encode(self, images: Sequence[Image.Image]) -> Floats:
        import torch

        # Torch uses every core by itself, so one thread runs the model while the others decode.
        with self._running, torch.inference_mode():
            processor, model = self._loaded = self._loaded or self._load()
            inputs = [processor(image, return_tensors="pt") for image in images]
            # Padding images of different shapes into one batch would make a vector depend on its neighbours.
            if len({item["pixel_values"].shape for item in inputs}) == 1:
                inputs = [{key: torch.cat([item[key] for item in inputs]) for key in inputs[0]}]
            batches = [_pooled(model, {key: value.to(model.device) for key, value in item.items()}) for item in inputs]
            return np.asarray(torch.cat(batches).cpu(), np.float32)

    def _load(self) -> tuple[Any, Any]:
        import transformers

        # Its loading report would warn of the classifier head that is left out on purpose.
        logs: Any = transformers.logging
        logs.set_verbosity_error()
        logs.disable_progress_bar()
        try:
            processor = transformers.AutoImageProcessor.from_pretrained(self._folder, trust_remote_code=False)
            model, report = transformers.AutoModel.from_pretrained(
                self._folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True, dtype="float32"
            )
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().splitlines()[0]
            raise StyleDiffError(f"transformers cannot load {self.origin.space}: {reason}") from error
        # A classifier's checkpoint has no pooler, and transformers would fill that gap with random weights.
        missing = [key for key in report["missing_keys"] if not key.endswith("num_batches_tracked")]
        if any(key.startswith("pooler.") for key in missing):
            model.pooler = None
        if others := [key for key in missing if not key.startswith("pooler.")]:
            raise StyleDiffError(f"{self.origin.space} lacks {len(others)} weights, such as {others[0]}.")
        return processor, model.eval().to(best_device())


def _pooled(model: Any, inputs: dict[str, Any]) -> Any:
    output = getattr(model, "get_image_features", model)(**inputs)
    pooled = getattr(output, "pooler_output", None)
    if pooled is not None:
        return pooled.flatten(1)
    hidden = output.last_hidden_state
    if hidden.ndim == 4:
        return hidden.mean((2, 3))
    return hidden[:, 0] if hasattr(getattr(model, "embeddings", None), "cls_token") else hidden.mean(1)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    wanted = ["config.json", "preprocessor_config.json", "model*.safetensors", "model.safetensors.index.json"]
    with suppress(HFValidationError):
        # Once it is here, stay offline and on that revision.
        cached = [try_to_load_from_cache(name, file) for file in (*wanted[:2], "model.safetensors")]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
    with from_hub(name, "give a folder that holds it as --space hf:FOLDER"):
        return Path(snapshot_download(name, allow_patterns=wanted))
