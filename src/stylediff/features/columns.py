"""The family of a table's columns. Each feature is a yes or a no, such as "site = north" or "altitude ≥ 120"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Mask
from stylediff.embedding.embedded import Embedding
from stylediff.features.conditions import EMPTY
from stylediff.features.family import Context, Family
from stylediff.features.policy import PRIORS
from stylediff.features.variables import Variable
from stylediff.search.patterns import SMALLEST_MODE, Columns

_CUTS = 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95
_MOST_VALUES = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnFamily(Family):
    """`flags` are for all images of both `sets`."""

    sets: tuple[Embedding, Embedding]
    flags: Sequence[Mask]
    subjects: Sequence[int]

    def scores_of(self, column: int, images: Embedding) -> Floats:
        return np.split(self.flags[column], [len(self.sets[0])])[self.sets.index(images)].astype(np.float64)

    def subject_of(self, column: int) -> int:
        return self.subjects[column]


def table_columns(context: Context) -> Family | None:
    return column_family(context.conditions.columns, context)


def column_family(variables: Sequence[Variable], context: Context) -> Family | None:
    rows = context.rows
    names: list[str] = []
    flags, subjects = [], []
    for variable in variables:
        first = len(names)
        for name, flag in questions(variable):
            if SMALLEST_MODE <= flag[rows].sum() < len(rows):
                subjects.append(first if variable.is_quantity else len(names))
                names.append(name)
                flags.append(flag)
    if not names:
        return None
    scores = np.column_stack([flag[rows] for flag in flags]).astype(np.float32)
    columns = Columns(scores, 2 * PRIORS["file"], one_ended=True, may_be_rare=False)
    # Of a value and its opposite, the rarer says more.
    preference = 1 - scores.mean(axis=0) / 100
    return ColumnFamily(
        "column", names, scores, columns, preference, sets=context.sample.whole, flags=flags, subjects=subjects
    )


def questions(variable: Variable) -> Iterator[tuple[str, Mask]]:
    name = variable.name
    if variable.is_quantity and variable.numbers is not None:
        for cut in variable.cuts(_CUTS):
            yield f"{name} ≥ {variable.spelled(cut)}", variable.numbers >= cut
            yield f"{name} < {variable.spelled(cut)}", variable.numbers < cut
        yield f"{name} = {EMPTY}", ~variable.known
    else:
        values, counts = np.unique(variable.labels, return_counts=True)
        for value in values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]:
            yield f"{name} = {value or EMPTY}", variable.labels == value
