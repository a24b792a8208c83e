"""From the user's --features to an encoder, and from an encoder to what a result says about its features."""

import re
from dataclasses import dataclass

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike
from stylediff.encoders.choose import EncoderChoice
from stylediff.encoders.inception import is_published, parse_settings
from stylediff.encoders.protocol import Encoder, Origin


@dataclass(frozen=True)
class FeatureChoice:
    """What the user asked for. What they left open follows the stored features `like`, or else the defaults."""

    features: str | None = None
    weights: PathLike | None = None
    layer: int | None = None
    resize: str | None = None

    def encoder(self, like: Origin | None) -> Encoder:
        stored = like.space if like else "inception"
        space = "words" if self.features == "siglip" else re.sub("^dinov2-", "dinov2:", self.features or stored)
        kind = space.partition(":")[0]
        if kind not in {"inception", "dinov2", "words", "hf", "stylegan"}:
            raise StyleDiffError(f"Unknown features '{space}'. Choose inception, dinov2:SIZE, siglip or hf:MODEL.")
        refuse_first(
            (kind != "inception" and bool(self.layer or self.resize), "--layer and --resize belong to inception."),
            (kind in {"hf", "stylegan"} and bool(self.weights), f"Leave out --weights: {space} names its own."),
        )
        if space in {"inception", "dinov2"} and stored.startswith(space):
            space = stored
        if kind == "inception":
            layer, resize = parse_settings(space.partition(":")[2])
            space = f"inception:{self.layer or layer}:{self.resize or resize}"
        return EncoderChoice(space, model=self.weights).encoder(like)


@dataclass(frozen=True)
class Features:
    """`distance` is what their Fréchet distance is called. Only the 2015 Inception weights give a FID."""

    name: str
    width: int
    resize: str | None
    precision: str
    encoder: str | None
    distance: str


def describe(origin: Origin | None, width: int, stored_as: str) -> Features:
    if origin is None:
        return Features("own vectors", width, None, stored_as, None, "FD")
    kind = origin.space.partition(":")[0]
    if kind == "inception":
        name = "FD" if not is_published(origin) else "FID" if width == 2048 else f"FID-{width}"
        return Features(kind, width, origin.space.rpartition(":")[2], "float32", origin.key, name)
    if kind == "dinov2":
        return Features(origin.space, width, "bicubic to 224 px", "float32", origin.key, "FD-DINOv2")
    if kind == "words":
        *_, side, precision = origin.key.split("-")
        return Features("siglip", width, f"bicubic to {side.replace('px', ' px')}", precision, origin.key, "FD-SigLIP")
    return Features(origin.space, width, "the model's own", "float32", origin.key, "FD")
