"""Consecutive frames, found from the order of the images."""

import re

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.data.items import Table
from stylediff.embedding.sample import Sample
from stylediff.grouping.subjects import series_of
from stylediff.stats.duplicates import linked_groups
from stylediff.stats.neighbours import nearest, squared_lengths
from stylediff.stats.serial import dependence_range, serial_blocks

# A set this short cannot show its own dependence.
_SHORT = 40
# At this quantile of the distances, a change is this many times the usual one. Stretches of one clip reach 1.7.
_CHANGED, _CLEAR, _CLEAR_EXPOSURE = 0.85, 2, 1.2
_NUMBER = re.compile(r"\d+")


def frame_groups(sample: Sample, duplicates: Indices) -> Indices | None:
    """Blocks of consecutive images where those depend on each other, and elsewhere the groups of near-`duplicates`."""
    orders, series = zip(*(_in_order(side.table) for side in (sample.a, sample.b)), strict=True)
    rows = orders[0], orders[1] + len(sample.a)
    vectors = [sample.centred[each] for each in rows]
    reaches = [dependence_range(*side) for side in zip(vectors, series, strict=True)]
    if max(reaches) == 1:
        return None
    groups = duplicates.copy()
    for side in 0, 1:
        if (reach := reaches[side] if len(rows[side]) > _SHORT else max(reaches)) > 1:
            blocks = _bursts(vectors[side], series[side], duplicates[rows[side]])
            blocks = serial_blocks(vectors[side], series[side], 0.75 * reach) if blocks is None else blocks
            groups[rows[side]] = blocks + (side + 1) * (len(sample) + 1)
    return groups


def has_clear_change(sample: Sample) -> bool:
    """Whether a part of one set is much further from the other than that one's two halves are from each other."""

    def remoteness(queries: Floats, points: Floats) -> Floats:
        return nearest(queries[random_rows(len(queries), 500)], points, 1)[1]

    def is_new(frames: Floats, known: Floats) -> bool:
        # A short stretch says little of how far the frames can range.
        if len(known) < max(_SHORT / 4, len(frames) / 4):
            return False
        early, late = np.array_split(known, 2)
        usual = np.quantile(np.vstack([remoteness(early, late), remoteness(late, early)]), _CHANGED)
        return bool(np.quantile(remoteness(frames, known), _CHANGED) > _CLEAR * usual)

    orders = (_in_order(side.table)[0] for side in (sample.a, sample.b))
    a, b = (side[order] for side, order in zip(sample.split(sample.centred), orders, strict=True))
    if sample.properties is not None:
        # The encoder hardly sees exposure.
        raw = sample.properties["raw_mean"]
        exposure = raw if (raw > 0).all() else sample.properties["brightness"]
        darker, brighter = sorted(np.quantile(side, [0.1, 0.9]).tolist() for side in sample.split(exposure))
        if darker[1] * _CLEAR_EXPOSURE < brighter[0]:
            return True
    return is_new(a, b) or is_new(b, a)


def _bursts(vectors: Floats, series: Indices, duplicates: Indices) -> Indices | None:
    """The groups of near-duplicates, with their fragments joined, if those are small and all of the dependence."""
    _, distinct, numbers = np.unique(duplicates, return_index=True, return_inverse=True)
    distinct.sort()
    if np.bincount(numbers).max() * 8 > len(numbers) or dependence_range(vectors[distinct], series[distinct]) > 1:
        return None
    steps = squared_lengths(np.diff(vectors[distinct], axis=0))
    fragments = np.flatnonzero(steps < np.median(steps) / 2)
    return linked_groups(len(distinct), numbers[np.stack([distinct[fragments], distinct[fragments + 1]])])[numbers]


def _in_order(table: Table) -> tuple[Indices, Indices]:
    """The rows by folder or clip, then by time or name; and a rising number for each one's folder."""
    if table.items is None or any(item.file is None for item in table.items):
        return np.argsort(table.positions, kind="stable"), np.zeros(len(table), np.intp)
    paths = [item.name or "" for item in table.items]
    if len(set(map(len, paths))) > 1:
        # With padded numbers, frame_2 comes before frame_10.
        paths = [_NUMBER.sub(lambda number: number[0].zfill(20), path) for path in paths]
    series = [series_of(item.file or "") for item in table.items]
    keys = [(*place, item.time or 0, path) for place, item, path in zip(series, table.items, paths, strict=True)]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    folders = np.array([keys[row][0] for row in order], object)
    return order, np.concatenate([[0], folders[:-1] != folders[1:]]).astype(np.intp).cumsum()
