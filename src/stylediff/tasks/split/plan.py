"""How one source is to be split. It is checked before any image is embedded."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylediff.base.arrays import as_array
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.entries import repeated_rows
from stylediff.data.items import LISTED_TWICE, Table
from stylediff.embedding.load import Opened
from stylediff.features.variables import FOLDER, Variable, variable_of
from stylediff.tasks.split.failures import worse_end
from stylediff.tasks.split.request import TableRequest

# Each value is a search of the whole source.
MOST_VALUES = 30


@dataclass(frozen=True, eq=False)
class Plan:
    """`target` has a value for each row of the `source`. `worse` is as `worse_end` gives it."""

    request: TableRequest
    source: Table
    target: Variable
    worse: int

    @classmethod
    def of(cls, source: Table, request: TableRequest) -> "Plan":
        assert request.split_by is not None
        target = _target(source, request.split_by)
        require_two_values(target, source.name)
        # Folders named "pass" and "fail" are classes more often than they are a model's results.
        worse = 0 if target.name == FOLDER and request.failure is None else worse_end(target, request.failure)
        plan = cls(request, source, target, worse)
        if not plan.is_outcome and len(target.values) > MOST_VALUES:
            raise StyleDiffError(_too_many(target))
        if plan.is_outcome and request.as_in_paper:
            raise StyleDiffError(f"{option('rank', 'paper')} compares sets, and cannot explain errors or a number.")
        request.held([source], target)
        return plan

    @property
    def is_outcome(self) -> bool:
        """Whether it is errors or a quantity, and not the name of a set."""
        return bool(self.worse) or self.target.is_quantity

    def to_embed(self, opened: Opened) -> Opened:
        """A file that is listed under two values is an overlap to report, and not a repeat to skip."""
        if not isinstance(opened, Table):
            return replace(opened, table=opened.table.renumbered()).take(self.target.known)
        table, labels = opened, self.target.labels
        twice = {row for row, reason in table.excluded.items() if reason == LISTED_TWICE}
        if twice and not self.is_outcome:
            for rows in (np.flatnonzero(labels == value) for value in np.unique(labels[list(twice)])):
                twice -= set(np.delete(rows, list(repeated_rows(table.take(rows).items or ()))).tolist())
        kept = {row: reason for row, reason in table.excluded.items() if reason != LISTED_TWICE or row in twice}
        return replace(table, excluded=kept).take(self.target.known)


def _target(source: Table, split_by: str | Iterable[Any]) -> Variable:
    if isinstance(split_by, str):
        return variable_of([source], split_by, outermost=True)
    values = as_array(split_by if hasattr(split_by, "__array__") else list(split_by))
    if values.shape != (len(source),):
        raise StyleDiffError(
            f"{option('split_by')} needs a value for each of the {len(source):,} images, but has shape {values.shape}."
        )
    name = str(getattr(split_by, "name", None) or "value").lower()
    return Variable.of(name, ["" if value is None else str(value) for value in values])


def require_two_values(target: Variable, source: str) -> None:
    if len(values := target.values) < 2:
        held = f"is '{values[0]}' for every image" if values else "is empty for every image"
        raise StyleDiffError(f"'{target.name}' {held} of {source}, so there is nothing to compare.")


def _too_many(target: Variable) -> str:
    words = [value for value in target.values if Variable.of("", [value]).numbers is None]
    if len(words) < len(target.values) / 2:
        return f"'{target.name}' is not all numbers: it has '{words[0]}'. Make such cells numbers, or empty."
    return f"'{target.name}' has {len(target.values):,} values, and {option('split_by')} takes at most {MOST_VALUES}."
