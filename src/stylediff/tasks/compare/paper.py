"""The paper's ranking: the axes with the largest distances, untested and unmerged."""

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.features.directions import axis_family
from stylediff.features.family import Context
from stylediff.features.phrases import phrase_family
from stylediff.search.patterns import plain_pattern
from stylediff.tasks.compare.differences import Difference
from stylediff.tasks.compare.signals import Signal


def largest_distances(distances: Floats, context: Context, top: int) -> list[Difference]:
    largest, space = np.argsort(-distances, kind="stable")[:top], context.space
    if space.vocabulary and space.axes_are_phrases:
        family = phrase_family("phrase", space.vocabulary.take(largest), context)
    else:
        axes = space.axes.take(largest)
        family = axis_family(axes, axes.scores(context.sample.vectors))
    a, b = context.sample.split(family.scores)
    gaps = b.mean(axis=0) - a.mean(axis=0)
    wider = (np.abs(b.std(axis=0) - a.std(axis=0)) > np.abs(gaps)) & (family.presence is None)
    signals = (
        Signal(family, plain_pattern(axis, "spread" if wider[axis] else "shift"), None) for axis in range(len(gaps))
    )
    return [Difference.alone(signal, context) for signal in signals]
