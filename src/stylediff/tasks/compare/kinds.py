"""Puts content and file findings in one list, without passing either off as the other."""

from dataclasses import replace

import numpy as np

from stylediff.features.file_properties import PIXEL_PROPERTIES
from stylediff.features.vocabulary import DEFECTS
from stylediff.tasks.compare.candidates import FAIR_MATCH
from stylediff.tasks.compare.choice import Choice
from stylediff.tasks.compare.far_apart import match_moves
from stylediff.tasks.compare.sample import Sample

_SLIGHT_MOVE = 0.02
# A file property that separates the sets this well may be behind any content finding.
_SEPARATING = 0.6
# Phrases outside the topic of defects that only put a pixel property into words.
_RESTATEMENTS = frozenset(
    {
        *("dark background", "dark tones", "dim lighting", "low-key lighting"),
        *("bright lighting", "high-key lighting", "pale tones"),
        *("high contrast", "low contrast", "faded colours"),
        *("black and white", "monochrome tint", "colour photo"),
    }
)


def merge_kinds(content: list[Choice], files: list[Choice], sample: Sample) -> list[Choice]:
    """Interleave the two kinds by strength, and note where one may only be the other's effect."""
    real_things = [choice for choice in content if not _is_vague(choice)]
    leading, following = [], []
    for file in files:
        causes = (other for other in real_things if file.name in PIXEL_PROPERTIES and _explains(other, file, sample))
        if cause := next(causes, None):
            following.append(replace(file, goes_with=cause.name))
        else:
            leading.append(file)

    kept = []
    for choice in content:
        cause = next((file for file in leading if _explains(file, choice, sample) or file.strength > _SEPARATING), None)
        if cause is None:
            kept.append(choice)
        elif choice.topic == DEFECTS or (choice.name in _RESTATEMENTS and cause.name in PIXEL_PROPERTIES):
            leading[leading.index(cause)] = replace(cause, alike=(*cause.alike, choice.name)[:3])
        elif not _is_side_effect(choice, kept, sample):
            kept.append(replace(choice, goes_with=cause.name, strength=min(choice.strength, cause.strength)))
    merged = []
    while kept and leading:
        merged.append((leading if leading[0].strength >= kept[0].strength else kept).pop(0))
    return [*merged, *kept, *leading, *following]


def _is_vague(choice: Choice) -> bool:
    """Whether it could be a file property under another name."""
    has_meaning = choice.candidates.vocabulary is not None or choice.candidates.drawn
    return not has_meaning or choice.topic == DEFECTS or choice.name in _RESTATEMENTS


def _explains(cause: Choice, effect: Choice, sample: Sample) -> bool:
    """Whether `cause` separates the sides about as well as `effect`, and accounts for much of its gap."""
    table = np.asarray(np.corrcoef([sample.unit_in_b, effect.feature(sample), cause.feature(sample)]))
    (with_effect, with_cause), between = table[0, 1:], table[1, 2]
    as_well, part = (0.6, 0.3) if effect.candidates.role != "file" and _is_vague(effect) else (0.85, 0.5)
    return bool(abs(with_cause) > as_well * abs(with_effect) and with_cause * between / with_effect > part)


def _is_side_effect(choice: Choice, earlier: list[Choice], sample: Sample) -> bool:
    """A change of file moves every vector a little, and all the same way, which many axes can see."""
    if choice.candidates.role == "unnamed":
        # One stays, because it may as well be the property's cause.
        return any(other.candidates.role == "unnamed" for other in earlier)
    if choice.candidates.vocabulary is None or (choice.match >= FAIR_MATCH and choice.pattern["shape"] == "rare"):
        return False
    move = match_moves(choice.candidates, np.array([choice.axis]), sample)[0]
    return bool(move < _SLIGHT_MOVE * (2 if choice.match < FAIR_MATCH else 1))
