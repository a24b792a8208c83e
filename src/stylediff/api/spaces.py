"""The space that a request is searched in, and what looks at the parts of its pictures."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stylediff.embedding.embedded import Embedding
    from stylediff.encoders.spec import EncoderSpec
    from stylediff.features.space import Space
    from stylediff.tasks.compare.viewer import Viewer


def space_of(
    a: "Embedding", b: "Embedding", spec: "EncoderSpec", pca: bool, phrases: Sequence[str], terms: Sequence[str] = ()
) -> "Space":
    from stylediff.encoders.choose import style_encoder, text_encoder
    from stylediff.features.space import build_space

    styles = style_encoder(spec, a.encoder)
    names = styles.channel_names() if styles else None
    return build_space(a.vectors, b.vectors, text_encoder(spec, a.encoder), names, pca, phrases, terms)


def viewer_of(
    images: "Embedding", spec: "EncoderSpec", closely: bool, threads: int | None, before_wait: Callable[[], None]
) -> "Viewer | None":
    """None outside the words space, and for vectors of the earlier conversion, which keep to their own detail."""
    from stylediff.encoders.choose import window_encoder
    from stylediff.tasks.compare.viewer import Viewer

    glance = window_encoder(spec, images.encoder, tiles=1)
    if glance is None or images.encoder is None or images.encoder.precision == "int8":
        return None
    return Viewer(glance, window_encoder(spec, images.encoder, tiles=2) if closely else None, threads, before_wait)
