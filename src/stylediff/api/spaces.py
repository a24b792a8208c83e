"""The space that a request is searched in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stylediff.embedding.embedded import Embedding
    from stylediff.encoders.spec import EncoderSpec
    from stylediff.features.space import Space


def space_of(
    a: "Embedding", b: "Embedding", spec: "EncoderSpec", pca: bool, phrases: Sequence[str], terms: Sequence[str] = ()
) -> "Space":
    from stylediff.encoders.choose import style_encoder, text_encoder
    from stylediff.features.space import build_space

    styles = style_encoder(spec, a.encoder)
    names = styles.channel_names() if styles else None
    return build_space(a.vectors, b.vectors, text_encoder(spec, a.encoder), names, pca, phrases, terms)
