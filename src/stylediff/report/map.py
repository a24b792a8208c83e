"""The geometry of the map of both sets, for an inline SVG of 100 x 100 units."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.report.ledger import Ledger, Scored
from stylediff.tasks.compare.atlas import Atlas

_FEWEST_POINTS = 20
_NEIGHBOURS, _FEWEST_MEMBERS = 15, 3
# What a name takes of the map at phone width.
_LABEL_ROOM = 28, 6


@dataclass(frozen=True)
class Label:
    column: Scored
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Map:
    """The `places` of these `rows` of a ledger."""

    rows: Indices
    places: Floats
    in_b: Mask
    picked: Mask
    labels: list[Label]

    def dots(self, among: Mask) -> str:
        """An SVG path of lines with no length, which round caps make dots."""
        return "".join(f"M{x:g} {y:g}h0" for x, y in self.places[among].tolist())


def map_of(atlas: Atlas | None, ledger: Ledger) -> Map | None:
    if atlas is None or len(atlas.vectors) < _FEWEST_POINTS:
        return None
    rows = np.concatenate([atlas.rows[0], ledger.starts[1] + atlas.rows[1]])
    places = atlas.places.astype(float) - atlas.places.min(axis=0)
    places = (4 + 92 * places / np.where(places.any(axis=0), places.max(axis=0), 1)).round(1)
    distances = np.square(places[:, None] - places).sum(axis=2)
    picked, labels = np.zeros(len(rows), bool), list[Label]()
    for column in ledger.columns:
        if column.finding is None:
            picked |= column.members[rows]
        elif (home := _home(column.members[rows], distances)) is not None and column.finding.kind != "label":
            x, y = places[home].tolist()
            while any(abs(x - each.x) < _LABEL_ROOM[0] and abs(y - each.y) < _LABEL_ROOM[1] for each in labels):
                y += 1 if places[home, 1] < 50 else -1
            labels.append(Label(column, x, y))
    return Map(rows, places, rows >= ledger.starts[1], picked, labels)


def _home(members: Mask, distances: Floats) -> int | None:
    """The member around which most points are members. None if they gather nowhere, as a name there would mislead."""
    if (count := int(members.sum())) < _FEWEST_MEMBERS or members.mean() > 0.9:
        return None
    own = np.flatnonzero(members)
    purity = members[np.argsort(distances[own], axis=1)[:, : min(count, _NEIGHBOURS)]].mean(axis=1)
    if np.quantile(purity, 0.75) < (1 + members.mean()) / 2:
        return None
    best = own[purity == purity.max()]
    return int(best[np.sqrt(distances[np.ix_(best, best)]).sum(axis=1).argmin()])
