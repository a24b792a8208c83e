"""The encoder behind a score, and what a result says about its features."""

from dataclasses import dataclass

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.options import option
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.inception import is_published
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import NAMED_BY_WEIGHTS, EncoderSpec, parse_spec


def feature_request(
    features: str | None, weights: PathLike | None, layer: int | None, resize: str | None
) -> EncoderSpec:
    request = parse_spec(features, weights=weights, layer=layer, resize=resize)
    _refuse_second_weights(request, weights)
    return request


def feature_encoder(request: EncoderSpec, like: EncoderSpec | None = None) -> Encoder:
    if like and not request.family:
        _refuse_second_weights(like, request.weights)
    return load_encoder(request, like, default="inception")


def _refuse_second_weights(spec: EncoderSpec, weights: PathLike | None) -> None:
    if weights and spec.family in NAMED_BY_WEIGHTS:
        raise StyleDiffError(f"Leave out {option('weights')}: {spec.name} names its own.")


@dataclass(frozen=True)
class Features:
    """`distance` is what their Fréchet distance is called. Only the 2015 Inception weights give a FID."""

    name: str
    width: int
    resize: str | None
    precision: str
    encoder: str | None
    distance: str


def describe(spec: EncoderSpec | None, width: int, stored_as: str) -> Features:
    if spec is None:
        return Features("own vectors", width, None, stored_as, None, "FD")
    resize, distance = "the model's own", "FD"
    if spec.family == "inception":
        resize, distance = (
            str(spec.resize),
            "FD" if not is_published(spec) else "FID" if width == 2048 else f"FID-{width}",
        )
    elif spec.family == "dinov2":
        resize, distance = "bicubic to 224 px", "FD-DINOv2"
    elif spec.family == "siglip":
        resize, distance = f"bicubic to {spec.pixels} px", "FD-SigLIP"
    return Features(spec.name, width, resize, spec.precision or "float32", spec.key, distance)
