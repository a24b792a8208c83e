"""The health of two sets: how many of their images are blank, repeated or unreadable.

These are counted over every file and before any grouping, because grouping is what would hide them.
"""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Indices, Mask, random_rows
from stylediff.embedding.sample import Sample
from stylediff.grouping.copies import Copies
from stylediff.stats.duplicates import linked_groups

BLANK, REPEATED, UNREADABLE = NAMES = "blank images", "repeated images", "unreadable images"

Count = tuple[int, int]
"""So many, of so many."""


@dataclass(frozen=True, eq=False)
class Fault:
    """For each side: the images that have it, and its count. `least` is the count to claim an excess by."""

    name: str
    flags: tuple[Mask, ...]
    counts: tuple[Count, ...]
    least: tuple[Count, ...]


def faults(sample: Sample, copies: Copies, are_frames: bool) -> list[Fault]:
    """Among a recording's frames only identical ones are repeats, since a quiet scene is not a frozen one."""
    repeats, fewest = [], min(map(len, sample.whole))
    like_sized = []
    for side, (keys, blank) in enumerate(zip(copies.keys, copies.blank, strict=True)):
        pictures = np.unique(keys, return_inverse=True)[1]
        if not are_frames:
            searched = sample.in_b == side
            links = np.stack([pictures[sample.rows[searched]], len(keys) + copies.frozen_groups[searched]])
            pictures = linked_groups(len(keys) + len(sample), links)[pictures]
        repeats.append(is_repeat(pictures) & ~blank)
        # A larger set repeats itself more by chance alone.
        some = random_rows(len(keys), fewest)
        like_sized.append((int((is_repeat(pictures[some]) & ~blank[some]).sum()), fewest))

    lost = [sum(entry.unreadable for entry in side.skipped) for side in sample.whole]
    unreadable = tuple(
        (count, count + len(side) + side.not_taken) for count, side in zip(lost, sample.whole, strict=True)
    )
    return [
        Fault(BLANK, copies.blank, _counts(*copies.blank), _counts(*copies.blank)),
        Fault(REPEATED, tuple(repeats), _counts(*repeats), tuple(like_sized)),
        Fault(UNREADABLE, tuple(np.zeros(len(side), bool) for side in sample.whole), unreadable, unreadable),
    ]


def is_repeat(pictures: Indices) -> Mask:
    repeat = np.ones(len(pictures), bool)
    repeat[np.unique(pictures, return_index=True)[1]] = False
    return repeat


def _counts(*flags: Mask) -> tuple[Count, ...]:
    return tuple((int(side.sum()), len(side)) for side in flags)
