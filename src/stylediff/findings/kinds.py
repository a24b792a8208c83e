"""Puts content and file findings in one list, without passing either off as the other."""

from dataclasses import replace

import numpy as np

from stylediff.axes.file_properties import PIXEL_PROPERTIES
from stylediff.axes.words import DEFECTS
from stylediff.findings.candidates import FAIR_MATCH
from stylediff.findings.choice import Choice
from stylediff.findings.far_apart import match_moves
from stylediff.findings.sample import Sample

_SLIGHT_MOVE = 0.02


def merge_kinds(content: list[Choice], files: list[Choice], sample: Sample) -> list[Choice]:
    """Interleave the two kinds by strength, and note where one may only be the other's effect."""
    following = []
    for file in list(files):
        if file.name in PIXEL_PROPERTIES and (cause := _cause(file, content, sample)):
            files.remove(file)
            following.append(replace(file, goes_with=cause.name))
    kept = []
    for choice in content:
        cause = _cause(choice, files, sample)
        if cause is None:
            kept.append(choice)
        elif choice.topic == DEFECTS:
            files[files.index(cause)] = replace(cause, alike=(*cause.alike, choice.name))
        elif not _is_side_effect(choice, kept, sample):
            kept.append(replace(choice, goes_with=cause.name))
    merged = []
    while kept and files:
        merged.append((files if files[0].strength > kept[0].strength else kept).pop(0))
    return [*merged, *kept, *files, *following]


def _is_side_effect(choice: Choice, earlier: list[Choice], sample: Sample) -> bool:
    """A change of file moves every vector a little, and all the same way, which many axes can see."""
    if choice.candidates.vocabulary is None:
        return choice.candidates.role == "unnamed" and any(other.candidates.role == "unnamed" for other in earlier)
    slight = match_moves(choice.candidates, np.array([choice.axis]), sample)[0] < _SLIGHT_MOVE
    return bool(slight and choice.pattern["shape"] != "rare") or choice.match < FAIR_MATCH


def _cause(effect: Choice, causes: list[Choice], sample: Sample) -> Choice | None:
    """The first of `causes` that separates the sides about as well as `effect`, and accounts for most of its gap."""
    for cause in causes:
        table = np.asarray(np.corrcoef([sample.unit_in_b, effect.feature(sample), cause.feature(sample)]))
        (with_effect, with_cause), between = table[0, 1:], table[1, 2]
        if abs(with_cause) > 0.85 * abs(with_effect) and with_cause * between / with_effect > 0.5:
            return cause
    return None
