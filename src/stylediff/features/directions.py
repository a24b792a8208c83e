"""Families of directions in the encoder's space that are not phrases."""

from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.features.axes import Axes
from stylediff.features.family import Context, Family
from stylediff.features.policy import PREFERENCES, PRIORS
from stylediff.search.patterns import Columns

UNNAMED = "unnamed difference"


def named_axes(context: Context) -> Family | None:
    """Coordinates, style channels or principal components."""
    if context.space.axes_are_phrases:
        return None
    return axis_family(context.space.axes, context.space.axes.scores(context.sample.vectors))


def axis_family(axes: Axes, scores: Floats) -> Family:
    return Family("axis", axes.names, scores, Columns(scores, PRIORS["axis"]), PREFERENCES["axis"], axes)


def unnamed_directions(context: Context) -> Family:
    directions = context.latent.directions()
    return _unnamed(context, directions, context.sample.centred @ directions.T)


def side_direction(context: Context) -> Family:
    """The direction between the sides. It is chosen with them, so only the test of any direction can vouch for it."""
    family = _unnamed(context, *context.latent.between_sides)
    # It is the sum of all the differences, so chosen early it would take their place.
    return family if context.look else replace(family, preference=PREFERENCES["last"] / 2)


def long_end(scores: Floats) -> Floats:
    """1 or -1 for each column. The long tail is where something is present, so with no name that end counts as high."""
    centred = (scores - scores.mean(axis=0)).astype(np.float64)
    return np.where((centred * centred * centred).sum(axis=0) < 0, np.float32(-1), np.float32(1))


def _unnamed(context: Context, directions: Floats, scores: Floats) -> Family:
    """From scores on the centred vectors."""
    factors = long_end(scores) / np.linalg.norm(directions, axis=1).clip(1e-20)
    axes = Axes([UNNAMED] * len(directions), directions * factors[:, None])
    offsets = axes.scores(context.sample.vectors.mean(axis=0, dtype=np.float64))
    scores = (scores * factors).astype(np.float64) * context.sample.scale + offsets
    # An axis cannot be misnamed, so beside axes a direction with no name comes last.
    preference = PREFERENCES["unnamed"] if context.space.axes_are_phrases else PREFERENCES["last"]
    return Family("unnamed", axes.names, scores, Columns(scores, PRIORS["unnamed"], one_ended=True), preference, axes)
