"""From the user's options to an encoder."""

import os
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.store import content_digest
from stylediff.base.torch_extra import gpu
from stylediff.encoders.checkpoint import PUBLISHED_DIGEST, Checkpoint
from stylediff.encoders.dinov2 import Dinov2Encoder
from stylediff.encoders.hub import HubEncoder
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.protocol import Encoder, Origin
from stylediff.encoders.restyle import RestyleEncoder, model_file
from stylediff.encoders.siglip import HALF, SiglipEncoder


@dataclass(frozen=True)
class EncoderChoice:
    """What the user asked for. What they left open follows the vectors `like`, or else the defaults."""

    space: str | None = None
    detail: str | None = None
    model: PathLike | None = None

    def encoder(self, like: Origin | None) -> Encoder:
        space = self.space or (like.space if like else "words")
        if space == "words":
            half = like.key.endswith(HALF) if like else bool(find_spec("transformers") and gpu())
            return SiglipEncoder(self._checkpoint(like), self.detail or (like and like.detail) or "fast", half)
        kind, _, name = space.partition(":")
        if kind not in {"inception", "dinov2"} and (kind not in {"hf", "stylegan"} or not name):
            choices = "'words', 'stylegan:MODEL', 'hf:ID_OR_FOLDER', 'inception' or 'dinov2:SIZE'"
            raise StyleDiffError(f"Unknown space '{space}'. Choose {choices}.")
        if self.detail:
            raise StyleDiffError("--detail belongs to the words space. Leave it out.")
        weights = self.model or (like.model if like and like.space.startswith(kind) else None)
        if kind == "inception":
            return InceptionEncoder(name, Path(weights).expanduser() if weights else None)
        if kind == "dinov2":
            return Dinov2Encoder(name, Path(weights).expanduser() if weights else None)
        return HubEncoder(name) if kind == "hf" else _restyle_encoder(name, content_digest(model_file(name)))

    def style_encoder(self, origin: Origin | None) -> RestyleEncoder | None:
        """The StyleGAN model of these vectors. Bare vectors count as styles if the user names a model."""
        if not (self.space or (origin.space if origin else "")).startswith("stylegan:"):
            return None
        encoder = self.encoder(origin)
        if origin and origin.key != encoder.origin.key:
            raise StyleDiffError(f"The vectors are not from {encoder.origin.space} as it is now. Embed them again.")
        return encoder if isinstance(encoder, RestyleEncoder) else None

    def text_model(self, origin: Origin | None) -> Checkpoint | None:
        """The model that can put phrases beside these vectors, if there is one."""
        if origin is None or origin.space != "words":
            return None
        checkpoint = self._checkpoint(origin)
        if checkpoint.digest not in origin.key:
            raise StyleDiffError(f"The vectors are from {origin.key}, not from this model. Give theirs as --model.")
        return checkpoint

    def _checkpoint(self, like: Origin | None) -> Checkpoint:
        folder = self.model or os.environ.get("STYLEDIFF_MODEL")
        if not folder and like and like.space == "words" and like.model and PUBLISHED_DIGEST not in like.key:
            folder = like.model
        return Checkpoint(Path(folder).expanduser() if folder else None)


@lru_cache(maxsize=1)
def _restyle_encoder(name: str, digest: str) -> RestyleEncoder:
    """Embedding, naming the axes and drawing share one copy of the model, for as long as its file is unchanged."""
    return RestyleEncoder(name)
