"""A change of look: one that moves nearly every image of a set alike, as a new camera or style does."""

from collections.abc import Sequence

import numpy as np

from stylediff.base.arrays import Mask, random_rows
from stylediff.embedding.sample import Sample
from stylediff.features.family import Context
from stylediff.features.file_properties import FINE_DETAIL
from stylediff.features.latent import LatentSpace
from stylediff.features.policy import BULK, PREFERENCES, SEPARATING, SLIGHT_MOVE, VISIBLE_QUALITY
from stylediff.search.design import Design
from stylediff.stats.neighbours import nearest
from stylediff.stats.proportions import area_under_curve
from stylediff.tasks.compare.signals import Signal

# Nearer neighbours may be duplicates.
_COUNTERPART = 5


def has_look(latent: LatentSpace, design: Design) -> bool:
    """Whether one direction tells the side of nearly every image that it was not fitted on."""
    return area_under_curve(design.levelled(latent.between_sides[1][:, 0]), design.high) > SEPARATING


def is_slight(sample: Sample) -> bool:
    """Whether images that have counterparts are no further from them than saving them in another way would put them."""
    a, b = (
        side[random_rows(len(side), min(300, len(sample.a), len(sample.b)))] for side in sample.split(sample.centred)
    )
    if len(a) <= _COUNTERPART:
        return False
    within, across = (np.quantile(nearest(b, points, _COUNTERPART)[1][:, -1], BULK) for points in (b, a))
    return bool(across - within < SLIGHT_MOVE * within)


def look_names(signals: Sequence[Signal], context: Context, slight: bool) -> Mask:
    """The signals that could name the look, from the first of these that has any.

    What the pictures show; an encoding that could have moved them so far; their fine detail; a direction with no name.
    """
    telling = [signal for signal in signals if signal.tells_the_side]
    pictured = [signal for signal in telling if signal.role != "encoding"]
    encodings = (signal for signal in telling if signal.role == "encoding" and (context.look or pictured))
    names = (
        [signal for signal in pictured if not is_fine_detail(signal)]
        or [signal for signal in encodings if slight or _is_coarse(signal.name, context.sample)]
        or pictured
        or [signal for signal in signals if signal.role == "unnamed" and signal.shape == "shift" and context.look]
    )
    return np.fromiter(map(set(names).__contains__, signals), bool)


def is_fine_detail(signal: Signal) -> bool:
    """Whether encoding could be behind it."""
    restates = signal.role == "phrase" and signal.preference <= PREFERENCES["restatement"]
    return restates or (signal.role == "pixel" and signal.name in FINE_DETAIL)


def _is_coarse(name: str, sample: Sample) -> bool:
    """Whether a side's images lose enough in this way for the encoder to see it."""
    assert sample.properties is not None and sample.a.encoder is not None
    sides = sample.split(sample.properties)
    shortest = min(np.median(np.minimum(side["width"], side["height"])) for side in sides)
    enlarged = bool(shortest < (sample.a.encoder.pixels or 0))
    if name == "JPEG compression":
        return enlarged or any(np.median(side["jpeg_quality"]) < VISIBLE_QUALITY for side in sides)
    return name == "frame size" and enlarged
