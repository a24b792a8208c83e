"""Groups for sets that were cut from one source."""

import os
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.data.items import Item, Table
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.features.conditions import Conditions
from stylediff.features.family import pooled_rows
from stylediff.grouping.copies import Copies
from stylediff.grouping.frames import frame_groups
from stylediff.grouping.groups import GroupBy, Groups, find_groups
from stylediff.grouping.subjects import shared_depth


def groups_under(conditions: Conditions, sample: Sample, copies: Copies, group_by: GroupBy) -> Groups:
    overlaid = with_parts_overlaid(sample, conditions) if group_by is None else sample
    groups = find_groups(overlaid, copies, group_by, conditions.outcome.name if conditions.outcome else None)
    if conditions.outcome is None or "frames" not in groups.reasons or "parents" in groups.reasons:
        return groups
    # A run of frames does not end where the errors begin.
    a, b = sample.a.table, sample.b.table
    items = None if a.items is None or b.items is None else [*a.items, *b.items]
    pool = Embedding(Table(a.name, items, np.concatenate([a.positions, b.positions])), sample.vectors)
    runs = frame_groups(Sample.of(pool, pool, len(pool)), np.tile(copies.groups, 2))
    return replace(groups, numbers=copies.groups if runs is None else runs[: len(pool)])


def with_parts_overlaid(sample: Sample, conditions: Conditions) -> Sample:
    """As if train/cat and val/cat were one folder of A, cat. Otherwise B's cat would seem to have no counterpart."""
    if conditions.parts is None:
        return sample
    parts = sample.split(conditions.parts.codes[pooled_rows(sample)])[0]
    return replace(sample, a=replace(sample.a, table=_overlaid(sample.a.table, parts)))


def _overlaid(table: Table, parts: Indices) -> Table:
    if table.items is None or any(item.file is None for item in table.items):
        return table
    paths = [(item.file or "").replace(os.sep, "/").split("/") for item in table.items]
    tops = {
        part: shared_depth([paths[row][:-1] for row in np.flatnonzero(parts == part)]) for part in set(parts.tolist())
    }
    names = (
        "/".join(["", *path[tops[part] : -1], f"{part}-{path[-1]}"]) for path, part in zip(paths, parts, strict=True)
    )
    items = [Item(name, item.region, item.time, item.parent) for name, item in zip(names, table.items, strict=True)]
    return replace(table, items=items)
