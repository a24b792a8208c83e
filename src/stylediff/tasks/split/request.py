"""What a comparison asks of its tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.options import option
from stylediff.data.items import Table
from stylediff.features.conditions import Conditions
from stylediff.features.variables import Variable, variable_of
from stylediff.grouping.groups import GroupBy
from stylediff.tasks.split.eligible import eligible_columns


@dataclass(frozen=True, eq=False)
class TableRequest:
    """With no word on `columns`, they are searched only if the request uses a column anyway.

    Two plain sets are compared by their pictures, so that listing them in a CSV changes no result and fails no gate.
    """

    split_by: str | Iterable[Any] | None
    within: str | None
    failure: str | None
    columns: bool | None
    group_by: GroupBy
    as_in_paper: bool

    def check(self, two_sets: bool) -> None:
        split, splitting = option("split_by"), self.split_by is not None
        refuse_first(
            (two_sets and splitting, f"{split} takes one set. Give one, or leave {split} out."),
            (not two_sets and not splitting, f"Give a second set, or a column for {split}."),
            (self.failure is not None and not splitting, f"{option('failure')} needs {split}."),
            (splitting and not isinstance(self.group_by, str | None), f"With {split}, {option('group_by')} is a name."),
            (self.as_in_paper and self.within is not None, f"{option('rank', 'paper')} cannot hold a column fixed."),
        )

    def held(self, tables: Sequence[Table], target: Variable | None = None) -> Variable | None:
        """The column to hold fixed. Without a `target`, the tables are the sides."""
        if self.within is None:
            return None
        within, target = variable_of(tables, self.within).in_bands(), target or _sides(tables)
        pairs = np.stack([within.codes, target.codes])[:, target.known]
        if np.unique(pairs, axis=1).shape[1] == len(np.unique(pairs[0])):
            raise StyleDiffError(
                f"With '{within.name}' held fixed there is nothing to compare: each of its values is on one side only. "
                f"Give {option('within')} a column whose values the sides share."
            )
        return within

    def conditions(
        self, tables: Sequence[Table], target: Variable | None = None, errors: bool = False
    ) -> tuple[Conditions, list[str]]:
        """For the rows of each table in turn, with notes."""
        within = self.held(tables, target)
        if not (bool(target or within) if self.columns is None else self.columns):
            return Conditions(within=within), []
        taken = {name.lower() for name in (self.split_by, self.within, self.group_by) if isinstance(name, str)}
        columns, notes = eligible_columns(tables, target or _sides(tables), errors, taken)
        return Conditions(within=within, columns=columns), notes


def _sides(tables: Sequence[Table]) -> Variable:
    return Variable("the set", np.repeat(["a", "b"], list(map(len, tables))))
