"""From any sources to features or statistics that can be scored against each other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.data.items import Table
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import embed_with, open_source
from stylediff.embedding.run import Effort
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.inception_layers import LAYERS
from stylediff.encoders.protocol import Encoder, Origin
from stylediff.scoring.accumulator import Accumulator
from stylediff.scoring.features import FeatureChoice, Features, describe
from stylediff.scoring.statistics import Statistics, holds_statistics, read_statistics, width_of

Side = Embedding | Statistics
Opened = Side | Table


@dataclass(frozen=True, eq=False)
class Sides:
    """`assumed` names the files whose convention had to be taken on trust."""

    sets: list[Side]
    features: Features
    encoder: Encoder | None
    assumed: list[str]


def open_side(source: Any, label: str) -> Opened:
    if isinstance(source, Accumulator):
        source = source.statistics()
    elif isinstance(source, str | os.PathLike) and holds_statistics(path := Path(source).expanduser()):
        source = read_statistics(path)
    return source if isinstance(source, Statistics) else open_source(source, label)


def load_sides(opened: Sequence[Opened], choice: FeatureChoice, effort: Effort) -> Sides:
    stored = [content for content in opened if not isinstance(content, Table)]
    foreign = [side for side in stored if isinstance(side, Statistics) and side.count is None]
    like = next((side.origin for side in stored if side.origin), None)
    has_images = len(stored) < len(opened)
    if foreign and not like and choice.features in {None, "inception"} and width_of(foreign[0]) in LAYERS:
        # clean-fid puts its mode in the file's name.
        resize = choice.resize or ("clean-fid" if "_clean_" in os.path.basename(foreign[0].name) else None)
        choice = replace(choice, features="inception", layer=choice.layer or width_of(foreign[0]), resize=resize)
    encoder = choice.encoder(like) if has_images or (choice != FeatureChoice() and (like or foreign)) else None
    origin = encoder.origin if encoder else like
    for side in stored:
        _require_match(side, origin, has_images)
        if isinstance(encoder, InceptionEncoder) and has_images:
            _require_width(side, encoder.layer)

    embedded = iter(embed_with([side for side in opened if not isinstance(side, Statistics)], encoder, effort))
    sets = [side if isinstance(side, Statistics) else next(embedded) for side in opened]
    _require_width(sets[-1], width_of(sets[0]))
    own = [side for side in sets if side.origin is None and side not in foreign]
    precision = next((str(side.vectors.dtype) for side in own if isinstance(side, Embedding)), "float64")
    features = describe(None if own else origin, width_of(sets[0]), precision)
    return Sides(sets, features, encoder, [side.name for side in foreign])


def _require_match(side: Side, origin: Origin | None, beside_images: bool) -> None:
    if side.origin and origin and side.origin.key != origin.key:
        raise StyleDiffError(
            f"{side.name} was made with {side.origin.key}, but this run uses {origin.key}. "
            "Make both with the same --features, --weights, --layer and --resize."
        )
    if beside_images and side.origin is None and len(side):
        raise StyleDiffError(f"{side.name} holds features of unknown origin, so it cannot be scored against images.")


def _require_width(side: Side, width: int) -> None:
    if width_of(side) != width:
        raise StyleDiffError(f"{side.name} has {width_of(side):,} features an image, but the other set has {width:,}.")
