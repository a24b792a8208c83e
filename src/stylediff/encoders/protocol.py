"""What the rest of the package asks of an encoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats
from stylediff.encoders.spec import EncoderSpec


class Encoder(Protocol):
    @property
    def spec(self) -> EncoderSpec: ...

    @property
    def decode_size(self) -> int | None:
        """The shortest side at which a JPEG may be decoded, or None if every pixel counts."""

    @property
    def batch_size(self) -> int: ...

    def prepare(self, image: Image.Image) -> Any:
        """The model's input for an RGB image. It is small, so a batch of large photos is never in memory at once."""

    def run(self, prepared: Sequence[Any]) -> Floats:
        """One float32 row per image. Called from many threads; loads the model when first needed."""


class WindowEncoder(Encoder, Protocol):
    """Gives vectors of small parts of an image, in the same space as the text encoder's."""

    @property
    def record(self) -> np.dtype[Any]:
        """The `window_record` of encoders/windows.py, as which each of its rows is to be viewed."""


@dataclass(frozen=True)
class Calibration:
    """What gives an encoder's scores and matches their meaning. scripts/calibrate_presence.py measures it.

    Images that show a thing are above the `present` levels, and those with a trace of it above the `faint` ones. A
    phrase that describes its images well has a `good_match`. The last two are distances between the means of
    two clusters of scores, in widths: from which they are real, and from which their images can be counted.
    """

    present_score: float
    present_match: float
    faint_score: float
    faint_match: float
    good_match: float
    two_clusters: float
    clear_clusters: float


class TextEncoder(Protocol):
    @property
    def digest(self) -> str:
        """Changes whenever its vectors can."""

    @property
    def calibration(self) -> Calibration: ...

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors in the same space as the images'."""


def encode(encoder: Encoder, images: Iterable[Image.Image]) -> Floats:
    return encoder.run([encoder.prepare(image) for image in images])
