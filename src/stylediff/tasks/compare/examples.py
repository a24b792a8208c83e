"""Picks the real images that show a finding."""

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.embedding.sample import Sample
from stylediff.search.design import Design
from stylediff.stats.neighbours import distance_blocks
from stylediff.tasks.compare.results import Example, Examples, Shape

PER_ROW = 6
_STRIP_STEPS = 7
_STRIP_CHOICES = 150


def pick_examples(
    values: Floats, threshold: float, more_in_b: bool, shape: Shape, sample: Sample, design: Design
) -> Examples:
    more, compared = design.high == more_in_b, design.weights > 0

    def first(cost: Floats, among: Mask) -> Indices:
        return cheapest(cost, among & compared, design)

    near = first(np.abs(values - threshold), np.full(len(values), shape != "degree"))
    rows = (
        first(-values, more),
        first(values, more if shape == "spread" else ~more),
        first(np.abs(values - _largest_excess(values, threshold, more)), more),
        near[np.argsort(values[near])],
        np.flatnonzero(compared)[
            _strip(values[compared], sample.centred if compared.all() else sample.centred[compared])
        ],
    )
    return Examples(*(examples_at(part, sample) for part in rows))


def cheapest(cost: Floats, among: Mask, design: Design, count: int = PER_ROW) -> Indices:
    """From different groups, as far as there are any."""
    rows = np.flatnonzero(among)[np.argsort(cost[among], kind="stable")[: len(cost) // 20 + 10 * PER_ROW]]
    leading = np.sort(np.unique(design.units[rows], return_index=True)[1])
    return np.concatenate([rows[leading], np.delete(rows, leading)])[:count]


def examples_at(pooled: Indices, sample: Sample) -> tuple[Example, ...]:
    places = zip(sample.in_b[pooled].tolist(), sample.rows[pooled].tolist(), strict=True)
    return tuple(Example("b" if in_b else "a", row, sample.whole[in_b].path(row)) for in_b, row in places)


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
