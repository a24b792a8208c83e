"""Finds a SigLIP checkpoint's files, on the Hub or in a folder, and reads its sizes."""

import errno
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.base.store import content_digest

HUB_ID = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
PUBLISHED_DIGEST = "2c63cb7d1f2e95ba"
_SMALL_FILES = "config.json", "tokenizer.json"


@dataclass(frozen=True)
class Tower:
    """One tower's sizes, with the names and defaults of config.json."""

    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-6
    image_size: int = 224
    patch_size: int = 16
    max_position_embeddings: int = 64


@dataclass(frozen=True)
class Checkpoint:
    """The published model, or the one in `folder`."""

    folder: Path | None = None

    @cached_property
    def digest(self) -> str:
        """Names the weights by their content, so that a local copy of the published model shares its cache."""
        return content_digest(self.file("model.safetensors")) if self.folder else PUBLISHED_DIGEST

    def file(self, name: str) -> Path:
        if self.folder is None:
            alternative = f"give a folder with its files as {option('model')} or STYLEDIFF_MODEL"
            # A phrase that is asked later, perhaps offline, needs more than the weights.
            return hub_file(HUB_ID, REVISION, name, alternative, also=_SMALL_FILES)
        if not (self.folder / name).is_file():
            raise StyleDiffError(
                f"{self.folder} has no {name}. Give a folder with the files of {HUB_ID} as {option('model')}."
            )
        return self.folder / name

    def tower(self, part: str) -> Tower:
        if self.digest == PUBLISHED_DIGEST:
            return Tower()
        try:
            config = json.loads(self.file("config.json").read_bytes())
        except json.JSONDecodeError as error:
            raise StyleDiffError(f"The config.json in {self.folder} is damaged: {error}.") from None
        if config.get("model_type") != "siglip":
            raise StyleDiffError(
                f"{self.folder} is not a SigLIP model. For other models, use {option('space', 'hf:FOLDER')}."
            )
        sizes = config.get(f"{part}_config", {})
        return Tower(**{size.name: sizes[size.name] for size in fields(Tower) if size.name in sizes})

    def tensor(self, part: str, name: str) -> Floats:
        from safetensors import SafetensorError, safe_open

        path = self.file("model.safetensors")
        try:
            with safe_open(path, "numpy") as file:
                tensor: Floats = file.get_tensor(f"{part}_model.{name}").astype("float32")
        except SafetensorError as error:
            raise StyleDiffError(f"{path} is damaged ({error}). Download it again.") from None
        return tensor


@contextmanager
def from_hub(name: str, alternative: str) -> Iterator[None]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        # One quick request: with no network, a download would retry for over a minute.
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=20)
        yield
    except Exception as error:  # The Hub client lets its HTTP library's errors through.
        # Its downloader, which is not in Python, gives only the system's words.
        if getattr(error, "errno", None) in {errno.ENOSPC, errno.EDQUOT} or os.strerror(errno.ENOSPC) in str(error):
            raise StyleDiffError(
                f"Cannot download the model {name}: the disk is full. Make room, or move the download with HF_HOME."
            ) from error
        raise StyleDiffError(
            f"Cannot download the model {name} ({type(error).__name__}). "
            f"Check its name and the network, or {alternative}."
        ) from error


def hub_file(hub_id: str, revision: str | None, name: str, alternative: str, also: Sequence[str] = ()) -> Path:
    """Opens no connection once the file is here, unless it has been cut short. A download brings those in `also`."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(hub_id, name, revision=revision)
    if isinstance(cached, str) and is_whole(Path(cached)):
        return Path(cached)
    with from_hub(hub_id, alternative):
        for other in {*also} - {name}:
            hf_hub_download(hub_id, other, revision=revision)
        return Path(hf_hub_download(hub_id, name, revision=revision, force_download=isinstance(cached, str)))


def is_whole(path: Path) -> bool:
    """Of a JSON or safetensors file."""
    from safetensors import SafetensorError, safe_open

    try:
        return bool(json.loads(path.read_bytes()) if path.suffix == ".json" else safe_open(path, "numpy"))
    except (ValueError, SafetensorError):
        return False
