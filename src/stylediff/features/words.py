"""The words space as an optional reader of pictures, for work that can also do without it."""

import warnings
from dataclasses import dataclass

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.encoders.choose import load_encoder, text_encoder
from stylediff.encoders.protocol import Encoder, encode
from stylediff.encoders.spec import parse_spec
from stylediff.features.vocabulary import Vocabulary, load_vocabulary


@dataclass(frozen=True)
class Words:
    encoder: Encoder
    vocabulary: Vocabulary


def available_words(weights: PathLike | None, otherwise: str) -> Words | None:
    """Without the model, as on a machine with no network, warns of what happens `otherwise`."""
    try:
        request = parse_spec("words", weights=weights)
        encoder = load_encoder(request)
        encode(encoder, [Image.new("RGB", (1, 1))])
        text = text_encoder(request, encoder.spec)
        return Words(encoder, load_vocabulary(text)) if text else None
    except StyleDiffError as error:
        warnings.warn(f"{otherwise} {error}", stacklevel=1)
        return None
