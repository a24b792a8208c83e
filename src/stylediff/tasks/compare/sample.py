"""The images that the search looks at, pooled, and grouped into independent pieces of evidence."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask, random_rows
from stylediff.base.errors import StyleDiffError
from stylediff.data.properties import Properties, sketches
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Opened, table_of
from stylediff.encoders.spec import EncoderSpec
from stylediff.stats.duplicates import duplicate_pairs, linked_groups, row_keys

Labels = tuple[Sequence[Hashable], Sequence[Hashable]]
GroupBy = str | Labels | None

# Enough to detect a mode in about 0.2% of a set; more would buy only differences too small to act on.
SEARCH_LIMIT = 10_000


@dataclass(frozen=True, eq=False)
class Sample:
    """A's images, then B's. A unit is one side's images from one group, and counts as one observation.

    `centred` is `vectors` less their mean and over `scale`, which makes float32 safe whatever their units.
    """

    rows: Indices
    in_b: Mask
    vectors: Floats
    centred: Floats
    scale: float
    properties: Properties | None
    copies: Indices
    sure_pairs: Indices
    units: Indices

    @cached_property
    def unit_sizes(self) -> Indices:
        return np.bincount(self.units)

    @cached_property
    def unit_in_b(self) -> Mask:
        return np.bincount(self.units, self.in_b) > 0

    @cached_property
    def unit_counts(self) -> tuple[int, int]:
        return int((~self.unit_in_b).sum()), int(self.unit_in_b.sum())

    @cached_property
    def _averager(self) -> Any:
        from scipy.sparse import csr_array

        weights = (1 / self.unit_sizes[self.units]).astype(np.float32)
        return csr_array((weights, (self.units, np.arange(len(self.units)))))

    def by_unit(self, values: Floats) -> Floats:
        """The mean of each unit's rows."""
        means: Floats = values if len(self.unit_sizes) == len(self.units) else self._averager @ values
        return means


def build_sample(a: Embedding, b: Embedding, group_by: GroupBy = None) -> Sample:
    rows_a, rows_b = (random_rows(len(side), SEARCH_LIMIT) for side in (a, b))
    in_b = np.repeat([False, True], [len(rows_a), len(rows_b)])
    a, b = a.take(rows_a), b.take(rows_b)
    vectors, centred, scale, properties = _joined(a, b)
    copies, sure_pairs = _copies(centred, properties, a.encoder)
    groups = copies
    if isinstance(group_by, str) and group_by.lower() == "none":
        groups = np.arange(len(vectors))
    elif group_by is not None:
        labels = [*_group_labels(a, group_by, 0), *_group_labels(b, group_by, 1)]
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels), len(copies))}
        links = [(copies[row], numbers[label]) for row, label in enumerate(labels) if label != ""]
        groups = linked_groups(len(copies) + len(numbers), np.array(links, np.intp).reshape(-1, 2).T)[copies]
    # Numbered by first image, so that with no groups unit i is image i.
    _, first, inverse = np.unique(2 * groups + in_b, return_index=True, return_inverse=True)
    units = first.argsort().argsort()[inverse]
    return Sample(
        np.concatenate([rows_a, rows_b]), in_b, vectors, centred, scale, properties, copies, sure_pairs, units
    )


def copy_groups(a: Embedding, b: Embedding) -> Indices:
    """A number for each image of A, then of B, which near-duplicates share."""
    _, centred, _, properties = _joined(a, b)
    return _copies(centred, properties, a.encoder)[0]


def _joined(a: Embedding, b: Embedding) -> tuple[Floats, Floats, float, Properties | None]:
    vectors = np.concatenate([a.vectors, b.vectors])
    centred = vectors - vectors.mean(axis=0)
    scale = float(max(centred.max(), -centred.min())) or 1.0
    centred /= scale
    properties = None if a.properties is None or b.properties is None else np.concatenate([a.properties, b.properties])
    return vectors, centred.astype(np.float32, copy=False), scale, properties


def _copies(centred: Floats, properties: Properties | None, spec: EncoderSpec | None) -> tuple[Indices, Indices]:
    coarse = spec is not None and spec.family == "stylegan"
    pairs, sure = duplicate_pairs(
        centred, None if properties is None else sketches(properties, 16).reshape(len(centred), -1), coarse
    )
    return linked_groups(len(centred), pairs), pairs[:, sure]


def shared_images(a: Embedding, b: Embedding, sample: Sample) -> list[tuple[int, int]]:
    """For each row of B with a copy in A: the row of that copy, and its own."""
    pairs = np.sort(sample.sure_pairs, axis=0)
    in_a, in_b = sample.rows[pairs[:, sample.in_b[pairs[0]] != sample.in_b[pairs[1]]]].tolist()
    shared = dict(zip(in_b, in_a, strict=True))
    _, exact_a, exact_b = np.intersect1d(row_keys(a.vectors), row_keys(b.vectors), return_indices=True)
    shared.update(zip(exact_b.tolist(), exact_a.tolist(), strict=True))
    return [(shared[row], row) for row in sorted(shared)]


def check_grouping(opened: Sequence[Opened], group_by: GroupBy) -> None:
    """Before any image is embedded."""
    if isinstance(group_by, str):
        for side in map(table_of, opened):
            choices = [
                *side.columns,
                *(["folder"] if side.file_of(0) else []),
                "none",
            ]
            if group_by.lower() not in choices:
                raise StyleDiffError(
                    f"{side.name} cannot be grouped by '{group_by}'. Choose from: {', '.join(choices)}."
                )
    elif group_by is not None and list(map(len, group_by)) != list(map(len, opened)):
        raise StyleDiffError("group_by needs two sequences, with a label for each image of each set.")


def _group_labels(side: Embedding, group_by: str | Labels, position: int) -> Sequence[Hashable]:
    if isinstance(group_by, str):
        column = side.columns.get(group_by.lower())
        return list(column.cells.tolist() if column else map(os.path.dirname, side.paths))
    labels = list(group_by[position])
    return [labels[index] for index in side.indices]
