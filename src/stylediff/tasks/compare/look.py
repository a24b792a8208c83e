"""A change of look: one that moves nearly every image of a set alike, as a new camera or style does."""

from collections.abc import Sequence

import numpy as np

from stylediff.base.arrays import Mask
from stylediff.embedding.sample import Sample
from stylediff.features.family import Context
from stylediff.features.file_properties import FINE_DETAIL
from stylediff.features.latent import LatentSpace
from stylediff.features.policy import PREFERENCES, SEPARATING, SLIGHT_MOVE, VISIBLE_QUALITY
from stylediff.search.design import Design
from stylediff.stats.proportions import area_under_curve
from stylediff.tasks.compare.signals import Signal


def has_look(latent: LatentSpace, design: Design) -> bool:
    """Whether one direction tells the side of nearly every image that it was not fitted on."""
    return area_under_curve(latent.between_sides[1][:, 0], design.target > 0) > SEPARATING


def is_slight(sample: Sample) -> bool:
    """Whether the sets' means are no further apart than saving the same pictures in another way would put them."""
    a, b = sample.split(sample.centred)
    variance = np.einsum("ij,ij", sample.within_sides, sample.within_sides) / len(sample)
    return bool(np.square(a.mean(axis=0) - b.mean(axis=0)).sum() < SLIGHT_MOVE * variance)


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
    if name == "JPEG compression":
        return any(np.median(side["jpeg_quality"]) < VISIBLE_QUALITY for side in sides)
    shortest = min(np.median(np.minimum(side["width"], side["height"])) for side in sides)
    return name == "frame size" and bool(shortest < (sample.a.encoder.pixels or 0))
