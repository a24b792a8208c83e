"""Any transformers vision model as an encoder. Needs the [torch] extra."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.store import content_digest
from stylediff.base.torch_extra import best_device, exact_inference, require_extra
from stylediff.encoders.checkpoint import from_hub, is_whole
from stylediff.encoders.spec import EncoderSpec


class HubEncoder:
    """The model's pooled features, after its own preprocessing. Weights must be safetensors; no Hub code is run."""

    batch_size = 8
    decode_size = None

    def __init__(self, name: str, alternative: str = "give a folder that holds it as hf:FOLDER") -> None:
        require_extra(name, "torch", "transformers")
        local = Path(name).expanduser()
        self._folder = local if local.is_dir() else _download(name, alternative)
        weights = sorted(self._folder.glob("*.safetensors"))
        if not weights or not (self._folder / "preprocessor_config.json").exists():
            raise StyleDiffError(f"{name} must be a vision model with .safetensors and preprocessor_config.json files.")
        files = [*weights, *sorted(self._folder.glob("*config.json"))]
        digest = hashlib.sha256("".join(map(content_digest, files)).encode()).hexdigest()[:16]
        self.spec = EncoderSpec("hf", str(local.absolute()) if local.is_dir() else name, digest)
        self._loaded: tuple[Any, Any] | None = None
        self._loading = threading.Lock()

    def prepare(self, image: Image.Image) -> Any:
        return self._parts()[0](image, return_tensors="pt")

    def run(self, prepared: Sequence[Any]) -> Floats:
        import torch

        with exact_inference():
            model, inputs = self._parts()[1], prepared
            # Padding images of different shapes into one batch would make a vector depend on its neighbours.
            if len({item["pixel_values"].shape for item in inputs}) == 1:
                inputs = [{key: torch.cat([item[key] for item in inputs]) for key in inputs[0]}]
            batches = [_pooled(model, {key: value.to(model.device) for key, value in item.items()}) for item in inputs]
            return np.asarray(torch.cat(batches).cpu(), np.float32)

    def _parts(self) -> tuple[Any, Any]:
        """The processor and the model."""
        with self._loading:
            self._loaded = self._loaded or self._load()
        return self._loaded

    def _load(self) -> tuple[Any, Any]:
        try:
            processor = load_quietly("AutoImageProcessor", self._folder, trust_remote_code=False)
            model, report = load_quietly(
                "AutoModel",
                self._folder,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
                dtype="float32",
            )
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().splitlines()[0]
            raise StyleDiffError(f"transformers cannot load {self.spec.name}: {reason}") from error
        # A classifier's checkpoint has no pooler, and transformers would fill that gap with random weights.
        missing = [key for key in report["missing_keys"] if not key.endswith("num_batches_tracked")]
        if any(key.startswith("pooler.") for key in missing):
            model.pooler = None
        if others := [key for key in missing if not key.startswith("pooler.")]:
            raise StyleDiffError(f"{self.spec.name} lacks {len(others)} weights, such as {others[0]}.")
        return processor, model.eval().to(best_device())


def load_quietly(kind: str, folder: Path, **options: Any) -> Any:
    """The loading report would warn of the parts that are left out on purpose. The program's settings are put back."""
    import transformers
    from huggingface_hub import utils

    logs: Any = transformers.logging
    hub: Any = utils
    verbosity, bars, no_hub_bars = (
        logs.get_verbosity(),
        logs.is_progress_bar_enabled(),
        hub.are_progress_bars_disabled(),
    )
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(folder, **options)
    finally:
        logs.set_verbosity(verbosity)
        if bars:
            logs.enable_progress_bar()
        (hub.disable_progress_bars if no_hub_bars else hub.enable_progress_bars)()


def _pooled(model: Any, inputs: dict[str, Any]) -> Any:
    output = getattr(model, "get_image_features", model)(**inputs)
    pooled = getattr(output, "pooler_output", None)
    if pooled is not None:
        return pooled.flatten(1)
    hidden = output.last_hidden_state
    if hidden.ndim == 4:
        return hidden.mean((2, 3))
    return hidden[:, 0] if hasattr(getattr(model, "embeddings", None), "cls_token") else hidden.mean(1)


def _files_needed(folder: Path) -> list[Path]:
    index, weights = folder / "model.safetensors.index.json", ["model.safetensors"]
    if index.exists():
        weights = [index.name, *(set(json.loads(index.read_bytes())["weight_map"].values()) if is_whole(index) else ())]
    return [folder / name for name in ("config.json", "preprocessor_config.json", *weights)]


def _download(name: str, alternative: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    wanted = ["config.json", "preprocessor_config.json", "model*.safetensors", "model.safetensors.index.json"]
    damaged = False
    with suppress(HFValidationError):
        # Once it is here, stay offline and on that revision.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            files = _files_needed(Path(config).parent)
            damaged = any(file.exists() and not is_whole(file) for file in files)
            if all(file.exists() for file in files) and not damaged:
                return Path(config).parent
    with from_hub(name, alternative):
        return Path(snapshot_download(name, allow_patterns=wanted, force_download=damaged))
