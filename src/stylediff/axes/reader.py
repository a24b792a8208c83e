"""The words space as an optional reader of pictures, for work that can also do without it."""

import warnings
from dataclasses import dataclass

from PIL import Image

from stylediff.axes.words import Vocabulary, load_vocabulary
from stylediff.base.errors import StyleDiffError
from stylediff.encoders.choose import EncoderChoice
from stylediff.encoders.protocol import Encoder, encode


@dataclass(frozen=True)
class Words:
    encoder: Encoder
    vocabulary: Vocabulary


def available_words(choice: EncoderChoice, otherwise: str) -> Words | None:
    """Without the model, as on a machine with no network, warns of what happens `otherwise`."""
    try:
        encoder = choice.encoder(None)
        encode(encoder, [Image.new("RGB", (1, 1))])
        checkpoint = choice.text_model(encoder.origin)
        return Words(encoder, load_vocabulary(checkpoint)) if checkpoint else None
    except StyleDiffError as error:
        warnings.warn(f"{otherwise} {error}", stacklevel=1)
        return None
