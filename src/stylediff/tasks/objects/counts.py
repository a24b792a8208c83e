"""Findings on how many objects there are: in an image, of each class, and in one set only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.search.design import Design
from stylediff.search.patterns import Columns
from stylediff.search.testing import run_test
from stylediff.stats.significance import LEVEL
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.examples import PER_ROW
from stylediff.tasks.compare.results import NO_SHARE, Example, Examples, Finding, Profile, Share, Side
from stylediff.tasks.compare.shares import share_past
from stylediff.tasks.objects.measures import COUNT, ONE_SIDED, SHARE, rounded
from stylediff.tasks.objects.objects import Grouped


@dataclass(frozen=True, eq=False)
class _Tally:
    """`counts` are [images, classes], of the images in these `rows` of A and then of B."""

    sides: Sequence[Grouped]
    rows: list[Indices]
    counts: Floats
    design: Design
    normalize: bool

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, [len(self.rows[0])])


def count_findings(sides: Sequence[Grouped], level_share: float, normalize: bool) -> Iterator[Finding]:
    """A class is told by its count if that does more than follow the total, and else by its share if that differs."""
    rows = [np.flatnonzero(side.boxes.labelled & (side.groups >= 0)) for side in sides]
    classes = sides[0].classes
    if not classes or not all(map(len, rows)):
        return
    counts = np.vstack([_counts(side, own) for side, own in zip(sides, rows, strict=True)])
    in_b = np.repeat([False, True], list(map(len, rows)))
    design = Design(in_b, np.concatenate([side.groups[own] for side, own in zip(sides, rows, strict=True)]))
    tally, totals = _Tally(sides, rows, counts, design, normalize), counts.sum(axis=1, keepdims=True)
    # An image with no objects says nothing of the shares, so it gets the average.
    shares = counts / totals.clip(1)
    shares = np.where(totals > 0, shares, shares.sum(axis=0) / max(1, np.count_nonzero(totals)))
    # The root keeps a few crowded images from deciding the test.
    tested = np.sqrt(totals), np.sqrt(counts), shares
    test = run_test([Columns(each, 1, one_ended=True, may_be_rare=False) for each in tested], design, None, level_share)
    sums = np.stack([side.sum(axis=0) for side in tally.split(counts)])
    means, parts = sums / np.array([[len(own)] for own in rows]), sums / sums.sum(axis=1, keepdims=True).clip(1)
    # The figures that are told must agree with the test, which weighs groups and not images.
    told = means.sum(axis=1, keepdims=True), means, parts
    total_way, count_way, share_way = (
        np.where((p_values <= LEVEL) & (way == np.sign(figures[1] - figures[0])), way, 0)
        for p_values, figures, way in zip(test.p_values, told, (_way(each, design) for each in tested), strict=True)
    )
    [total_p], count_p, share_p = (each.tolist() for each in test.p_values)

    if total_way[0] and len(classes) > 1:
        yield _finding(COUNT, tally, None, totals[:, 0], total_way[0] > 0, total_p)
    for code in np.flatnonzero(count_way.astype(bool) | share_way.astype(bool)).tolist():
        own, way = counts[:, code], count_way[code]
        if not all((side.codes == code).any() for side in sides):
            yield _finding(ONE_SIDED, tally, code, own, sums[1, code] > 0, min(count_p[code], share_p[code]))
        elif way and (way == share_way[code] or way != total_way[0] or len(classes) == 1):
            yield _finding(COUNT, tally, code, own, way > 0, count_p[code])
        elif share_way[code]:
            finding = _finding(
                SHARE, tally, code, shares[:, code] * (totals[:, 0] > 0), share_way[code] > 0, share_p[code]
            )
            of_a, of_b = (_share_of_boxes(side, code) for side in sides)
            yield replace(finding, share_a=of_a, share_b=of_b, typical=None)


def _counts(side: Grouped, rows: Indices) -> Floats:
    counts = np.zeros((len(rows), len(side.classes)), np.float32)
    searched = side.box_groups >= 0
    np.add.at(counts, (np.searchsorted(rows, side.boxes.rows[searched]), side.codes[searched]), 1)
    return counts


def _way(values: Floats, design: Design) -> Floats:
    """1 for each column that is higher in B, and -1 for one that is higher in A."""
    units = design.by_unit(values)
    return np.asarray(np.sign(units[design.unit_target].mean(axis=0) - units[~design.unit_target].mean(axis=0)))


def _share_of_boxes(side: Grouped, code: int) -> Share:
    searched = side.box_groups >= 0
    return share_past((side.codes[searched] == code).astype(np.float32), 0.5, 0, side.box_groups[searched])


def _finding(name: str, tally: _Tally, code: int | None, values: Floats, more_in_b: bool, p_value: float) -> Finding:
    a, b = tally.split(values)
    more, other = (1, 0) if more_in_b else (0, 1)
    of_a, of_b = (rounded(side.mean()) for side in (a, b))
    # Counts are compared by their roots, as they are tested.
    power = 1 if name == SHARE else 0.5
    distance = wasserstein(a[:, None] ** power, b[:, None] ** power, tally.normalize)
    high, low = _examples(tally, more, -(a, b)[more]), _examples(tally, other, (a, b)[other])
    return Finding(
        name=name,
        kind="label",
        more_in="b" if more_in_b else "a",
        distance=float(distance[0]),
        p_value=p_value,
        shape="shift",
        share_a=NO_SHARE,
        share_b=NO_SHARE,
        examples=Examples(high, low),
        profile=Profile(a, b, float(a.mean() + b.mean()) / 2, rows=(tally.rows[0], tally.rows[1])),
        typical=(of_a, of_b),
        within=None if code is None else tally.sides[0].classes[code],
    )


def _examples(tally: _Tally, side: int, cost: Floats) -> tuple[Example, ...]:
    """The images of least cost, spread over the best tenth so that they are seldom neighbours."""
    rows = tally.rows[side][np.argsort(cost, kind="stable")]
    best = rows[: max(1, min(max(PER_ROW, len(rows) // 10), np.count_nonzero(cost < cost.max()) or len(rows)))]
    key: Side = "b" if side else "a"
    table = tally.sides[side].boxes.table
    return tuple(
        Example(key, row, table.name_of(row)) for row in best[:: max(1, len(best) // PER_ROW)][:PER_ROW].tolist()
    )
