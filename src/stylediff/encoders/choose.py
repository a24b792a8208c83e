"""From a request to an encoder. What the request leaves open follows stored vectors, or else the defaults."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.options import option
from stylediff.base.store import content_digest
from stylediff.base.torch_extra import gpu
from stylediff.encoders.checkpoint import PUBLISHED_DIGEST, Checkpoint
from stylediff.encoders.dinov2 import POSITION_OFFSET, Dinov2Encoder
from stylediff.encoders.hub import HubEncoder
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.protocol import Encoder, TextEncoder, WindowEncoder
from stylediff.encoders.restyle import RestyleEncoder, model_file
from stylediff.encoders.siglip import SiglipEncoder, SiglipTextEncoder
from stylediff.encoders.siglip2 import SIGLIP2_ID, siglip2_folder
from stylediff.encoders.siglip_windows import SiglipWindowEncoder
from stylediff.encoders.spec import NAMED_BY_WEIGHTS, EncoderSpec, Family


def load_encoder(request: EncoderSpec, like: EncoderSpec | None = None, default: Family = "siglip") -> Encoder:
    """`like` made the vectors that the new ones must match. No network is loaded until it is first run."""
    family = request.family or (like and like.family) or default
    refuse_first(
        (family != "siglip" and bool(request.detail), f"{option('detail')} belongs to the words space. Leave it out."),
        (
            family != "inception" and bool(request.layer or request.resize),
            f"{option('layer')} and {option('resize')} belong to inception.",
        ),
    )
    return _LOADERS[family](_completed(request, like, family))


def style_encoder(request: EncoderSpec, made_by: EncoderSpec | None) -> RestyleEncoder | None:
    """The StyleGAN model of these vectors. Bare vectors count as styles if the request names a model."""
    if (request.family or (made_by and made_by.family)) != "stylegan":
        return None
    encoder = _restyle(_completed(request, made_by, "stylegan"))
    if made_by and made_by.key != encoder.spec.key:
        raise StyleDiffError(f"The vectors are not from {encoder.spec.name} as it is now. Embed them again.")
    return encoder


def text_encoder(request: EncoderSpec, made_by: EncoderSpec | None) -> TextEncoder | None:
    """The encoder that can put phrases beside these vectors, if there is one."""
    checkpoint = _checkpoint_behind(request, made_by)
    return SiglipTextEncoder(checkpoint) if checkpoint else None


def window_encoder(request: EncoderSpec, made_by: EncoderSpec | None, tiles: int) -> WindowEncoder | None:
    """The encoder that can put parts of images beside these vectors, if there is one."""
    checkpoint = _checkpoint_behind(request, made_by)
    return SiglipWindowEncoder(checkpoint, tiles) if checkpoint else None


def _checkpoint_behind(request: EncoderSpec, made_by: EncoderSpec | None) -> Checkpoint | None:
    if made_by is None or made_by.family != "siglip":
        return None
    checkpoint = _checkpoint(_completed(request, made_by, "siglip"))
    if checkpoint.digest != made_by.digest:
        raise StyleDiffError(
            f"The vectors are from {made_by.key}, not from this model. Give theirs as {option('model')}."
        )
    return checkpoint


def _completed(request: EncoderSpec, like: EncoderSpec | None, family: Family) -> EncoderSpec:
    known = like if like and like.family == family else EncoderSpec(family)
    if family in NAMED_BY_WEIGHTS and request.family is None:
        # The request's weights are then those of the SigLIP that names the axes.
        return known
    if family == "siglip":
        stored = None if known.digest == PUBLISHED_DIGEST else known.weights
        known = replace(known, weights=os.environ.get("STYLEDIFF_MODEL") or stored)
    return request.filled_from(known)


def _checkpoint(spec: EncoderSpec) -> Checkpoint:
    return Checkpoint(siglip2_folder() if spec.weights_path == Path(SIGLIP2_ID) else spec.weights_path)


def _siglip(spec: EncoderSpec) -> SiglipEncoder:
    precision = spec.precision or ("float16" if find_spec("transformers") and gpu() else "int8r")
    return SiglipEncoder(_checkpoint(spec), spec.detail or "fast", precision)


def _dinov2(spec: EncoderSpec) -> Dinov2Encoder:
    """A spec with a digest is that of stored vectors. Those of 0.2.0 have no offset, and fresh ones must match them."""
    offset = spec.position_offset if spec.digest else POSITION_OFFSET
    return Dinov2Encoder(spec.size or "large", spec.weights_path, offset)


def _restyle(spec: EncoderSpec) -> RestyleEncoder:
    path = model_file(str(spec.weights))
    return _shared_restyle(path.absolute(), content_digest(path))


@lru_cache(maxsize=1)
def _shared_restyle(path: Path, digest: str) -> RestyleEncoder:
    """Embedding, naming the axes and drawing share one copy of the model, for as long as its file is unchanged."""
    return RestyleEncoder(path)


_LOADERS: dict[Family, Callable[[EncoderSpec], Encoder]] = {
    "siglip": _siglip,
    "inception": lambda spec: InceptionEncoder(spec.weights_path, spec.layer or 2048, spec.resize or "pytorch-fid"),
    "dinov2": _dinov2,
    "hf": lambda spec: HubEncoder(str(spec.weights)),
    "stylegan": _restyle,
}
