"""From any sources to features or statistics that can be scored against each other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.items import Table
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Source, embed_with, open_source
from stylediff.embedding.run import EmbedOptions
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.inception_layers import LAYERS
from stylediff.encoders.probe import require_agreeing_probes
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import EncoderSpec, parse_spec
from stylediff.tasks.score.accumulator import Accumulator
from stylediff.tasks.score.features import Features, describe, feature_encoder
from stylediff.tasks.score.statistics import Statistics, holds_statistics, read_statistics, resize_in_name, width_of

Scored = Source | Statistics | Accumulator
ScoredSet = Embedding | Statistics


@dataclass(frozen=True, eq=False)
class ScoreInputs:
    """`assumed` names the files whose convention had to be taken on trust."""

    sets: list[ScoredSet]
    features: Features
    encoder: Encoder | None
    assumed: list[str]


def open_scored(source: Any, label: str, fps: float | None = None) -> ScoredSet | Table:
    if isinstance(source, Accumulator):
        source = source.statistics()
    elif isinstance(source, str | os.PathLike) and holds_statistics(path := Path(source).expanduser()):
        source = read_statistics(path)
    return source if isinstance(source, Statistics) else open_source(source, label, fps)


def load_inputs(opened: Sequence[ScoredSet | Table], request: EncoderSpec, options: EmbedOptions) -> ScoreInputs:
    stored = [content for content in opened if not isinstance(content, Table)]
    foreign = [side for side in stored if isinstance(side, Statistics) and side.count is None]
    like = next((side.encoder for side in stored if side.encoder), None)
    has_images = len(stored) < len(opened)
    if foreign and not like and request.family in {None, "inception"} and width_of(foreign[0]) in LAYERS:
        resize = resize_in_name(foreign[0].name)
        request = request.filled_from(parse_spec("inception", layer=width_of(foreign[0]), resize=resize))
    encoder = feature_encoder(request, like) if has_images or (request != EncoderSpec() and (like or foreign)) else None
    spec = encoder.spec if encoder else like
    for side in stored:
        _require_match(side, spec, has_images)
        if isinstance(encoder, InceptionEncoder) and has_images:
            _require_width(side, encoder.layer)

    embedded = iter(embed_with([side for side in opened if not isinstance(side, Statistics)], encoder, options))
    sets = [side if isinstance(side, Statistics) else next(embedded) for side in opened]
    require_agreeing_probes(*((side.name, side.probe) for side in sets))
    for side in sets:
        _require_width(side, width_of(sets[0]))
    own = [side for side in sets if side.encoder is None and side not in foreign]
    precision = next((str(side.vectors.dtype) for side in own if isinstance(side, Embedding)), "float64")
    features = describe(None if own else spec, width_of(sets[0]), precision)
    return ScoreInputs(sets, features, encoder, [side.name for side in foreign])


def _require_match(side: ScoredSet, spec: EncoderSpec | None, beside_images: bool) -> None:
    if side.encoder and spec and side.encoder.key != spec.key:
        raise StyleDiffError(
            f"{side.name} was made with {side.encoder.key}, but this run uses {spec.key}. "
            f"Make both with the same {option('features')}, {option('weights')}, {option('layer')} and "
            f"{option('resize')}, and with one version of stylediff."
        )
    if beside_images and side.encoder is None and len(side):
        raise StyleDiffError(f"{side.name} holds features of unknown origin, so it cannot be scored against images.")


def _require_width(side: ScoredSet, width: int) -> None:
    if width_of(side) != width:
        raise StyleDiffError(f"{side.name} has {width_of(side):,} features an image, but the other set has {width:,}.")
