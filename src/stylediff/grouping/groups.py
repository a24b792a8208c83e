"""Decides which images count as one piece of evidence."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.items import PATIENT, Table
from stylediff.embedding.sample import Sample
from stylediff.grouping.copies import Copies
from stylediff.grouping.frames import frame_groups
from stylediff.grouping.subjects import MANY, column_labels, folder_labels, groups_of, meaning_of, subject_column
from stylediff.stats.duplicates import linked_groups

GroupBy = str | tuple[Sequence[Hashable], Sequence[Hashable]] | None
Reason = Literal["given", "folders", "column", "frames", "parents", "near-duplicates"]

# With fewer values than this, a column that parts the sets is their description and not a subject.
_FEWEST_SUSPECT = 6


@dataclass(frozen=True, eq=False)
class Groups:
    """A number for each image of the sample, and the `column` of subjects if one was found."""

    numbers: Indices
    reasons: tuple[Reason, ...] = ()
    given: bool = False
    column: str | None = None


def find_groups(sample: Sample, copies: Copies, group_by: GroupBy, explained: str | None = None) -> Groups:
    if isinstance(group_by, str) and group_by.lower() == "none":
        return Groups(np.arange(len(sample)), given=True)
    sides, column = (sample.a.table, sample.b.table), None
    parents = [item.parent or "" for side in sides for item in side.items or ()]
    found: dict[Reason, Indices] = {"near-duplicates": copies.groups}
    if len(parents) == len(sample) and any(parents):
        found["parents"] = _numbered(parents)
    if group_by is not None:
        found["given"] = _numbered([*_given(sides[0], group_by, 0), *_given(sides[1], group_by, 1)])
    elif any(patients := [*_patients(sides[0]), *_patients(sides[1])]):
        found["given"] = _numbered(patients)
    else:
        # The highest level of subjects comes first: patients, and not their visits.
        levels = [(meaning_of(sample, labels, MANY), labels) for labels in folder_labels(sample)]
        if subjects := [labels for meaning, labels in levels if meaning == "subjects"]:
            found["folders"] = groups_of(sample, subjects[0])
        elif in_column := subject_column(sample, explained):
            column, found["column"] = in_column[0], groups_of(sample, in_column[1])
        elif (
            not (levels and levels[-1][0] == "classes") and (frames := frame_groups(sample, copies.groups)) is not None
        ):
            # Near-duplicates would chain a recording's blocks together again.
            del found["near-duplicates"]
            found["frames"] = frames

    count = len(sample)
    links = [np.stack([np.arange(count), _first_of_group(numbers)]) for numbers in found.values()]
    numbers = linked_groups(count, np.hstack(links))
    reasons = tuple(reason for reason, each in found.items() if len(np.unique(2 * each + sample.in_b)) < count)
    return Groups(numbers, reasons[::-1], group_by is not None, column)


def check_grouping(tables: Sequence[Table], group_by: GroupBy) -> None:
    """Before any image is embedded."""
    if isinstance(group_by, str):
        for table in tables:
            choices = [*table.columns, *(["folder"] if table.file_of(0) else []), "none"]
            if group_by.lower() not in choices:
                listed = ", ".join(choices)
                raise StyleDiffError(f"{table.name} cannot be grouped by '{group_by}'. Choose from: {listed}.")
    elif group_by is not None and list(map(len, group_by)) != list(map(len, tables)):
        raise StyleDiffError(f"{option('group_by')} needs two sequences, with a label for each image of each set.")


def suspect_columns(sample: Sample, groups: Groups) -> tuple[str, ...]:
    """Columns that look like subjects, and were not grouped by."""
    if groups.given:
        return ()
    units = len(np.unique(2 * groups.numbers + sample.in_b))
    candidates = [*column_labels(sample), *(("folder", labels) for labels in folder_labels(sample))]
    # Those with about as many groups as there are already would change little.
    coarser = (pair for pair in candidates if 1.2 * len(np.unique(groups_of(sample, pair[1]))) < units)
    return tuple({name: None for name, labels in coarser if meaning_of(sample, labels, _FEWEST_SUSPECT) == "subjects"})


def _given(table: Table, group_by: str | tuple[Sequence[Hashable], ...], position: int) -> list[Hashable]:
    if not isinstance(group_by, str):
        labels = list(group_by[position])
        return [labels[index] for index in table.positions]
    if group_by.lower() in table.columns:
        return list(table.columns[group_by.lower()].cells.tolist())
    return [os.path.dirname(table.file_of(row) or "") for row in range(len(table))]


def _patients(table: Table) -> list[str]:
    """From DICOM."""
    named = (column for name, column in table.columns.items() if column.intrinsic and name.endswith(PATIENT))
    return next((column.cells.tolist() for column in named), [""] * len(table))


def _numbered(labels: Sequence[Hashable]) -> Indices:
    """An image with an empty label is a group of its own."""
    first: dict[Hashable, int] = {}
    return np.array([row if label == "" else first.setdefault(label, row) for row, label in enumerate(labels)])


def _first_of_group(numbers: Indices) -> Indices:
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return first[inverse]
