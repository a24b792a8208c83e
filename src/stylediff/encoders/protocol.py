"""What the rest of the package asks of an encoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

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

    def prepare(self, image: Image.Image) -> Any:
        """The model's input for an RGB image. It is small, so a batch of large photos is never in memory at once."""

    def run(self, prepared: Sequence[Any]) -> Floats:
        """One float32 row per image. Called from many threads; loads the model when first needed."""


def encode(encoder: Encoder, images: Iterable[Image.Image]) -> Floats:
    return encoder.run([encoder.prepare(image) for image in images])
