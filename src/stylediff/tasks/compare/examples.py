"""Picks the real images that show a finding."""

from collections.abc import Callable

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.neighbours import distance_blocks
from stylediff.tasks.compare.results import Example, Examples
from stylediff.tasks.compare.sample import Sample

_PER_ROW = 6
_STRIP_STEPS = 7
_STRIP_CHOICES = 150


def pick_examples(
    values: Floats, threshold: float, more: Mask, low_side: Mask, sample: Sample, example: Callable[[int], Example]
) -> Examples:
    """`more` marks the images of the side that has more, and `low_side` those to draw the low end from."""

    def first(cost: Floats, among: Mask) -> Indices:
        rows = np.flatnonzero(among)[np.argsort(cost[among], kind="stable")]
        _, first_of_copies = np.unique(sample.copies[rows], return_index=True)
        return rows[np.sort(first_of_copies)[:_PER_ROW]]

    near = first(np.abs(values - threshold), np.ones(len(values), bool))
    rows = (
        first(-values, more),
        first(values, low_side),
        first(np.abs(values - _largest_excess(values, threshold, more)), more),
        near[np.argsort(values[near])],
        _strip(values, sample.centred),
    )
    return Examples(*(tuple(map(example, part.tolist())) for part in rows))


def _largest_excess(values: Floats, threshold: float, more: Mask) -> float:
    """The value past the threshold at which the one side's density most exceeds the other's."""
    values = values.astype(np.float64)
    edges = np.linspace(values.min(), values.max() + 1e-9, 33)
    excess = np.histogram(values[more], edges)[0] / more.sum() - np.histogram(values[~more], edges)[0] / (~more).sum()
    peak = (np.convolve(excess, [1, 2, 1], "same") - 9 * (edges[1:] < threshold)).argmax()
    return float(edges[peak] + edges[peak + 1]) / 2


def _strip(values: Floats, vectors: Floats) -> Indices:
    """One image from each stretch of the axis, on the shortest path through them, so that little else changes."""
    low, high = np.quantile(values, [0.002, 0.998])
    stretches = np.rint((values - low) / (high - low or 1) * (_STRIP_STEPS - 1)).clip(0, _STRIP_STEPS - 1)
    steps = [np.flatnonzero(stretches == stretch) for stretch in np.unique(stretches)]
    steps = [rows[:: len(rows) // _STRIP_CHOICES + 1] for rows in steps]
    paths, lengths = steps[0][:, None], np.zeros(len(steps[0]))
    for rows in steps[1:]:
        [(_, distances)] = distance_blocks(vectors[rows], vectors[paths[:, -1]])
        before = (lengths + distances).argmin(axis=1)
        paths, lengths = np.column_stack([paths[before], rows]), (lengths + distances).min(axis=1)
    shortest: Indices = paths[lengths.argmin()]
    return shortest
