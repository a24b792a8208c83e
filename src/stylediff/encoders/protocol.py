"""What the rest of the package asks of an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from stylediff.base.arrays import Floats


@dataclass(frozen=True)
class Origin:
    """How vectors were made. Only those with equal keys can be compared."""

    key: str
    space: str
    detail: str | None = None
    model: str | None = None


class Encoder(Protocol):
    @property
    def origin(self) -> Origin: ...

    @property
    def decode_size(self) -> int | None:
        """The shortest side at which a JPEG may be decoded, or None if every pixel counts."""

    @property
    def batch_size(self) -> int: ...

    def encode(self, images: Sequence[Image.Image]) -> Floats:
        """One float32 row per RGB image. Called from many threads; loads the model when first needed."""
