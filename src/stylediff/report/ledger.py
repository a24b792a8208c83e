"""Every image's score and membership for every finding. The CSV, the Python table and the page all read this."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.report import slice_sentences
from stylediff.tasks.compare.results import Diff, Finding, ImageSet
from stylediff.tasks.select.results import Cover
from stylediff.tasks.split.results import Parts

_FIXED_COLUMNS = "set", "file", "group"


@dataclass(frozen=True, eq=False)
class Scored:
    """One finding, or one kind of pick, for each row of a ledger. Only the `known` rows have a value.

    Its side B is the ledger's set number `b`, and its side A all the others. `extras` are the further columns that its
    shares are counted from. `regions` has each row's window, or NaN.
    """

    name: str
    anchor: str
    scores: Floats
    members: Mask
    known: Mask
    descending: bool = True
    b: int = 1
    finding: Finding | None = None
    extras: Mapping[str, Floats] = field(default_factory=dict)
    regions: Floats | None = None

    @property
    def middle(self) -> float | None:
        """Of a spread, whose members lie at both ends."""
        profile = self.finding.profile if self.finding else None
        return None if profile is None or profile.below is None else float(profile.below + profile.above) / 2

    def clearest(self) -> Indices:
        """The members' rows, the clearest first."""
        rows = np.flatnonzero(self.members)
        depth = self.scores[rows] if self.middle is None else np.abs(self.scores[rows] - self.middle)
        return rows[np.argsort(-depth if self.descending else depth, kind="stable")]


@dataclass(frozen=True, eq=False)
class Ledger:
    """The rows of all the `sets`, one set after another. A row's group is -1 if it was not searched."""

    sets: Mapping[str, ImageSet]
    columns: tuple[Scored, ...]
    groups: Indices

    @classmethod
    def of_diff(cls, diff: Diff) -> "Ledger":
        places = np.arange(len(diff.a) + len(diff.b))
        return cls({"a": diff.a, "b": diff.b}, _named_apart(_columns(diff, places)), _groups(diff, places))

    @classmethod
    def of_parts(cls, result: Parts) -> "Ledger":
        positions = np.concatenate([part.b.table.positions for part in result.parts.values()])
        order, columns = np.argsort(positions), list[Scored]()
        for number, (value, part) in enumerate(result.parts.items()):
            own = np.concatenate([part.a.table.positions, part.b.table.positions])
            places = order[np.searchsorted(positions, own, sorter=order)]
            columns += (
                replace(each, name=f"{each.name} ({value})", anchor=f"part-{number + 1}-{each.anchor}", b=number)
                for each in _columns(part, places)
            )
        sets = {value: part.b for value, part in result.parts.items()}
        return cls(sets, _named_apart(iter(columns)), _groups(part, places))

    @classmethod
    def of_cover(cls, cover: Cover, anchors: Mapping[str, str]) -> "Ledger":
        """A pick's score is its place in the order. `anchors` are the gaps'."""
        count, rows = len(cover.dev) + len(cover.real), np.array([len(cover.dev) + pick.row for pick in cover.picks])
        ranks, gaps = np.full(count, np.nan), np.array([pick.gap for pick in cover.picks])
        ranks[rows] = np.arange(1, len(rows) + 1)

        def column(name: str, anchor: str, own: Indices) -> Scored:
            picked = np.isin(np.arange(count), own)
            return Scored(name, anchor, ranks, picked, picked, descending=False)

        by_gap = (column(name, anchor, rows[gaps == name]) for name, anchor in anchors.items() if name in gaps)
        return cls({"a": cover.dev, "b": cover.real}, (column("all picks", "picks", rows), *by_gap), np.full(count, -1))

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def set_numbers(self) -> Indices:
        return np.repeat(np.arange(len(self.sets)), list(map(len, self.sets.values())))

    @cached_property
    def starts(self) -> Indices:
        """Each set's first row."""
        return np.searchsorted(self.set_numbers, np.arange(len(self.sets)))


def _columns(diff: Diff, places: Indices) -> Iterator[Scored]:
    """`places` are the ledger's rows for the images of A and then of B."""
    for number, finding in enumerate(diff.all_reported, 1):
        within = "" if finding.within is None else f" within {finding.stratum}"
        yield _scored(slice_sentences.label(finding) + within, f"finding-{number}", finding, places, len(diff.a))


def _scored(name: str, anchor: str, finding: Finding, places: Indices, size_a: int) -> Scored:
    profile, count = finding.profile, len(places)
    values = np.concatenate([profile.a, profile.b])
    rows = places if profile.rows is None else places[np.concatenate([profile.rows[0], size_a + profile.rows[1]])]
    has_it = finding.slice is None or finding.more_in == finding.slice.measure.worse
    kept = np.arange(len(values)) if profile.among is None else np.flatnonzero(profile.among)
    # Of an image's several values, the last to be written is the largest.
    kept = kept if profile.rows is None else kept[np.argsort(values[kept], kind="stable")]

    def by_row(own: Floats) -> Floats:
        placed = np.full((count, *own.shape[1:]), np.nan)
        placed[rows[kept]] = own[kept]
        return placed

    valued = np.bincount(rows[kept], minlength=count)
    counted = np.bincount(rows[kept], profile.counts(values[kept]) == has_it, count)
    extras: dict[str, Floats] = {}
    if finding.of_boxes:
        extras = {"boxes": valued.astype(float), "boxes counted": counted.astype(float)}
    elif profile.weights is not None and profile.among is None and finding.share_a and not finding.slice:
        extras = {"weight": profile.weights[np.argsort(places)]}
    regions = None if profile.regions is None else by_row(np.concatenate(profile.regions))
    return Scored(name, anchor, by_row(values), counted > 0, valued > 0, has_it, 1, finding, extras, regions)


def _named_apart(columns: Iterator[Scored]) -> tuple[Scored, ...]:
    """No heading of the table may come twice."""
    taken, named = set(_FIXED_COLUMNS), []
    for column in columns:
        name, endings, number = column.name, ["", " score", *(f" {extra}" for extra in column.extras)], 1
        while any(name + ending in taken for ending in endings):
            name = f"{column.name} ({(number := number + 1)})"
        taken.update(name + ending for ending in endings)
        named.append(replace(column, name=name))
    return tuple(named)


def _groups(diff: Diff, places: Indices) -> Indices:
    groups = np.empty(len(places), np.intp)
    groups[places] = np.concatenate(diff.evidence.units)
    return groups
