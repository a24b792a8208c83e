"""Folders and columns that stand for subjects, such as patients, and not for classes."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Indices
from stylediff.data.items import Table
from stylediff.data.parts import split_part
from stylediff.embedding.sample import Sample
from stylediff.stats.clusters import averager, intraclass_correlation
from stylediff.stats.neighbours import squared_lengths

Labels = NDArray[np.str_]
"""One for each image of the sample. An empty one means that the image has none."""

# Fewer folders than this may as well be classes, and grouping by them would leave nothing to test.
MANY = 16
_LEAST_Z = 4


def folder_labels(sample: Sample) -> Iterator[Labels]:
    """Each image's folder below its set's top, cut to one level, then to two, and so on."""
    paths = [*_folders(sample.a.table), *_folders(sample.b.table)]
    for depth in range(1, max(map(len, paths)) + 1):
        yield np.array(["/".join(parts[:depth]) for parts in paths])


def column_labels(sample: Sample) -> Iterator[tuple[str, Labels]]:
    for name in {**sample.a.columns, **sample.b.columns}:
        sides = (sample.a, sample.b)
        cells = [side.columns[name].cells if name in side.columns else np.full(len(side), "") for side in sides]
        yield name, np.concatenate(cells)


def subject_column(sample: Sample, explained: str | None) -> tuple[str, Labels] | None:
    """Of the columns in which each set has many subjects of its own, that with the fewest: patients, not visits.

    The column that is being `explained` parts the sets by its nature.
    """
    found = []
    for name, labels in column_labels(sample):
        in_a, in_b = (set(side.tolist()) - {""} for side in sample.split(labels))
        is_apart = 2 * min(len(in_a), len(in_b)) >= MANY and in_a.isdisjoint(in_b)
        if is_apart and name != explained and meaning_of(sample, labels, MANY) == "subjects":
            found.append((len(in_a | in_b), name, labels))
    return min(found, key=lambda each: each[0])[1:] if found else None


def meaning_of(sample: Sample, labels: Labels, at_least: int) -> Literal["subjects", "classes"] | None:
    """Where a label's images are alike, the labels are classes if the sets share them, or else perhaps subjects."""
    names, numbers = np.unique(labels, return_inverse=True)
    rows = np.flatnonzero(labels != "")
    cells = 2 * numbers[rows] + sample.in_b[rows]
    sizes = np.bincount(cells, minlength=2 * len(names)).reshape(-1, 2)
    if np.count_nonzero(sizes > 1) < 3:
        return None
    centred = sample.within_sides[rows]
    likeness, z = intraclass_correlation(centred, cells)
    if z < _LEAST_Z:
        return None
    only_in = ((sizes > 0) & (sizes[:, ::-1] == 0)).sum(axis=0)
    if (shared := sizes.all(axis=1)).any() and 2 * only_in.min() < MANY:
        # Two sets may each number their own patients from 1, so one name must also mean one look.
        means = averager(cells, sizes.size) @ centred
        across = np.einsum("ij,ij->i", means[0::2], means[1::2])[shared].mean() / squared_lengths(centred).mean()
        if across > likeness / 4:
            return "classes"
    return "subjects" if np.count_nonzero(sizes > 1) >= at_least else None


def groups_of(sample: Sample, labels: Labels) -> Indices:
    """A label means another group in each set, and an image without one is a group of its own."""
    cells = 2 * np.unique(labels, return_inverse=True)[1] + sample.in_b
    return np.where(labels == "", 2 * len(labels) + np.arange(len(labels)), cells)


def series_of(path: str) -> tuple[str, float]:
    """A file's folder; or a frame's clip, which is like a folder of frames, and its place there."""
    if (part := split_part(path)) and part.axis != "row":
        return part.file.replace(os.sep, "/"), part.position
    return path.replace(os.sep, "/").rpartition("/")[0], 0


def shared_depth(paths: Sequence[Sequence[str]]) -> int:
    """How many of their first folders these paths have in common."""
    levels = zip(min(paths, key=tuple), max(paths, key=tuple), strict=False)
    return len(list(takewhile(lambda names: names[0] == names[1], levels)))


def _folders(table: Table) -> list[list[str]]:
    if table.items is None:
        return [[]] * len(table)
    folders = [series_of(item.file or "")[0] for item in table.items]
    parts = {folder: folder.split("/") for folder in set(folders)}
    top = shared_depth(list(parts.values()))
    return [parts[folder][top:] for folder in folders]
