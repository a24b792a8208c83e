"""Which of a table's columns may be findings: neither identifiers, nor the target in other words."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.data.items import Table
from stylediff.features.variables import CLASS_WORDS, FOLDER, Variable, variable_names, variable_of, words_of
from stylediff.stats.proportions import area_under_curve
from stylediff.tasks.split.failures import is_model_output

_IDENTIFYING = words_of("id uid uuid key index idx row unnamed path filename name url hash group patient subject user")
# With more values than these, a column names things one by one; the first is for one that is called an identifier.
_MOST_CODES, _MOST_VALUES = 12, 50
# A column restates the target if it predicts this part of its variation, or orders this part of its pairs.
_DETERMINED, _ORDERED = 0.9, 0.98


def eligible_columns(
    tables: Sequence[Table], target: Variable, errors: bool, taken: Collection[str]
) -> tuple[tuple[Variable, ...], list[str]]:
    """And notes on those left out. The `taken` columns have other jobs."""
    own = {name for table in tables for name, column in table.columns.items() if column.intrinsic}
    eligible: list[Variable] = []
    identifiers, restatements = [], []
    for name in variable_names(tables):
        if name in taken or name in own or len(np.unique((variable := variable_of(tables, name)).labels)) < 2:
            continue
        if _is_identifier(variable):
            identifiers.append(name)
        elif (errors and is_model_output(variable)) or _restates(variable, target):
            restatements.append(name)
        elif not any(_is_same(variable, other) for other in eligible):
            eligible.append(variable)
    reasons = {"they are identifiers": identifiers, f"they give {target.name} away": restatements}
    listed = {reason: [name for name in names if name != FOLDER] for reason, names in reasons.items()}
    return tuple(eligible), [
        f"Columns not searched, because {why}: {', '.join(names)}." for why, names in listed.items() if names
    ]


def _is_identifier(variable: Variable) -> bool:
    count, words = len(variable.values), set(variable.words)
    if variable.is_quantity and not variable.is_whole:
        return False
    if count > max(_MOST_CODES, 0.9 * variable.known.sum()):
        return True
    if words & CLASS_WORDS or variable.name == FOLDER:
        return False
    return (
        count > _MOST_CODES if words.intersection(_IDENTIFYING) else count > _MOST_VALUES and not variable.is_quantity
    )


def _is_same(one: Variable, other: Variable) -> bool:
    """As a class's name and its folder are."""
    count = one.codes.max() + 1
    return bool(count == other.codes.max() + 1 == len(np.unique(one.codes * count + other.codes)) < _MOST_VALUES)


def _restates(variable: Variable, target: Variable) -> bool:
    pair = [variable, target]
    if not any(each.is_quantity for each in pair):
        return max(_predicted(variable.codes, target.codes), _predicted(target.codes, variable.codes)) > _DETERMINED
    known = np.logical_and.reduce([each.known for each in pair if each.is_quantity])
    first, second = (each.take(known) for each in sorted(pair, key=lambda each: not each.is_quantity))
    assert first.numbers is not None
    if second.numbers is not None and min(len(first.values), len(second.values)) > _MOST_CODES:
        ranks = [np.searchsorted(np.sort(numbers), numbers) for numbers in (first.numbers, second.numbers)]
        return bool(abs(np.asarray(np.corrcoef(np.array(ranks)))[0, 1]) > _DETERMINED)
    # A column that only one side has values in gives that side away too.
    return len(np.unique(second.labels)) < 2 or _in_ranges(first.numbers, second.codes)


def _predicted(given: Indices, wanted: Indices) -> float:
    """Goodman and Kruskal's tau."""
    cells, counts = np.unique(np.stack([given, wanted]), axis=1, return_counts=True)
    blind = np.square(np.bincount(wanted) / len(wanted)).sum()
    informed = (counts**2 / np.bincount(given)[cells[0]]).sum() / len(wanted)
    return float((informed - blind) / (1 - blind + 1e-12))


def _in_ranges(numbers: Floats, codes: Indices) -> bool:
    """Whether each label has a range of the numbers to itself."""
    parts = sorted((numbers[codes == code] for code in np.unique(codes)), key=np.median)
    return all(
        area_under_curve(np.concatenate([low, high]), np.repeat([False, True], [len(low), len(high)])) > _ORDERED
        for low, high in pairwise(parts)
    )
