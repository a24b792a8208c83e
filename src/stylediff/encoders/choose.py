"""From the user's options to an encoder."""

import os
from dataclasses import dataclass
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.encoders.checkpoint import PUBLISHED_DIGEST, Checkpoint
from stylediff.encoders.protocol import Encoder, Origin
from stylediff.encoders.siglip import SiglipEncoder


@dataclass(frozen=True)
class EncoderChoice:
    """What the user asked for. What they left open follows the vectors `like`, or else the defaults."""

    space: str | None = None
    detail: str | None = None
    model: PathLike | None = None

    def encoder(self, like: Origin | None) -> Encoder:
        space = self.space or (like.space if like else "words")
        if space == "words":
            return SiglipEncoder(self._checkpoint(like), self.detail or (like and like.detail) or "fast")
        if not space.startswith("hf:") or space == "hf:":
            raise StyleDiffError(f"Unknown space '{space}'. Choose 'words' or 'hf:ID_OR_FOLDER'.")
        if self.detail or self.model:
            raise StyleDiffError("--detail and --model belong to the words space. Leave them out.")
        from stylediff.encoders.hub import HubEncoder

        return HubEncoder(space.removeprefix("hf:"))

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
        if not folder and like and like.model and PUBLISHED_DIGEST not in like.key:
            folder = like.model
        return Checkpoint(Path(folder).expanduser() if folder else None)
