"""Compares the parts of one source: two of them, its failures with the rest, or each of several with the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from stylediff.base.arrays import Mask
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import Sample
from stylediff.features.conditions import Conditions, Outcome
from stylediff.features.variables import Variable, date_of
from stylediff.grouping.copies import Copies
from stylediff.tasks.compare.results import Diff, ImageSet
from stylediff.tasks.split.plan import Plan, require_two_values
from stylediff.tasks.split.results import Overlap, Parts

Compare = Callable[[Embedding, Embedding, Conditions, float], Diff]
"""Of A and B, under conditions, with a share of the false alarms."""


def compare_split(images: Embedding, plan: Plan, compare: Compare) -> Diff | Parts:
    """`images` are rows of the plan's source. Each has a value."""
    target = plan.target.take(images.indices)
    require_two_values(target, f"{images.name} that could be read")
    conditions, notes = plan.request.conditions([images.table], target, bool(plan.worse))
    if missing := int((~plan.target.known).sum()):
        notes.insert(0, f"Images left out because their {target.name} is empty: {missing:,}.")

    def run(in_b: Mask, names: tuple[str, str], conditions: Conditions, level_share: float = 1.0) -> Diff:
        """`in_b` is for the rows of the source."""
        a, b = (
            _part(images, plan, rows & plan.target.known, name) for rows, name in zip((~in_b, in_b), names, strict=True)
        )
        order = np.argsort(in_b[images.indices], kind="stable")
        diff = compare(a, b, conditions.take(order), level_share)
        suspects = tuple(name for name in diff.evidence.suspects if name != target.name)
        return replace(diff, evidence=replace(diff.evidence, suspects=suspects))

    def named(value: str) -> str:
        return f"{target.name} = {value}"

    if len(values := target.values) == 2:
        in_b = plan.target.labels == values[1]
        if plan.is_outcome:
            conditions = replace(conditions, outcome=_two_valued(target, plan.worse))
        diff = run(in_b, (named(values[0]), named(values[1])), conditions)
    elif plan.is_outcome:
        assert target.numbers is not None and plan.target.numbers is not None
        outcome = Outcome(target.name, target.numbers, plan.worse or 1, bool(plan.worse), is_time=target.is_time)
        # The test uses the number itself. The sides are for the charts, and for drawing a sample.
        cut = float(target.numbers[target.numbers > outcome.tamed.mean()].min())
        edge = date_of(cut) if target.is_time else f"{cut:.4g}"
        names = f"{target.name} < {edge}", f"{target.name} ≥ {edge}"
        diff = run(plan.target.numbers >= cut, names, replace(conditions, outcome=outcome))
    else:
        conditions = replace(conditions, parts=target)
        diffs = {
            value: run(
                plan.target.labels == value, (f"{target.name} ≠ {value}", named(value)), conditions, 1 / len(values)
            )
            for value in values
        }
        overlaps = _overlaps(images, target, [value for value, diff in diffs.items() if diff.in_both])
        return Parts(ImageSet.of(images), target.name, diffs, tuple(overlaps), (*notes, *_unplaced(images, plan)))
    return replace(diff, notes=(*diff.notes, *notes, *_unplaced(images, plan)))


def _two_valued(target: Variable, worse: int) -> Outcome:
    failed = target.values[worse > 0]
    in_b = (target.labels == target.values[1]).astype(np.float64)
    return Outcome(target.name, in_b, worse, errors=True, rate_of=failed)


def _part(images: Embedding, plan: Plan, rows: Mask, name: str) -> Embedding:
    """As a set of its own, with its own skipped files. `rows` are the source's."""
    part = images.take(rows[images.indices])
    own = set(map(plan.source.name_of, np.flatnonzero(rows).tolist())) if images.skipped else set()
    return replace(
        part,
        table=replace(part.table, name=f"{images.name}, {name}"),
        skipped=tuple(entry for entry in images.skipped if entry.path in own),
        not_taken=0,
        sampled_from=int(rows.sum()) if images.sampled_from and len(images) < len(plan.source) else None,
    )


def _unplaced(images: Embedding, plan: Plan) -> list[str]:
    """A vector file keeps no values for the files that it skipped."""
    listed = set(map(plan.source.name_of, range(len(plan.source)))) if images.skipped else set()
    count = sum(entry.path not in listed for entry in images.skipped)
    return [f"Files that were skipped when these vectors were made, and are on no side: {count:,}."] if count else []


def _overlaps(images: Embedding, target: Variable, values: Sequence[str]) -> Iterator[Overlap]:
    """Of each pair, the larger part comes first."""
    parts = {value: images.take(target.labels == value) for value in values}
    for first, second in combinations(sorted(values, key=lambda value: -len(parts[value])), 2):
        a, b = parts[first], parts[second]
        if pairs := Copies(Sample.of(a, b)).in_both().T.tolist():
            yield Overlap(first, second, len(b), tuple((a.path(in_a), b.path(in_b)) for in_a, in_b in pairs))
