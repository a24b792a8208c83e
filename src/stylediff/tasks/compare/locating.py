"""Shows where in its examples a finding about whole images comes from, if that is one part of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.windows import windows_of
from stylediff.encoders.windows import window_vectors
from stylediff.tasks.compare.places import outlined, place_of
from stylediff.tasks.compare.results import Example, Finding
from stylediff.tasks.compare.viewer import Viewer, typical_length

# A finding is local if at most this part of an example's windows reach half of its peak. where.py
_MOST_WINDOWS = 0.2
# So many examples from each end decide whether the others are worth a look.
_FIRST = 4


def located(finding: Finding, sets: Sequence[Embedding], viewer: Viewer) -> Finding:
    """Unchanged if the pictures or the model are no longer at hand."""
    examples, direction = finding.examples, finding.profile.direction
    if direction is None or finding.look or not finding.significant or finding.shape == "spread" or not examples.low:
        return finding
    if min(map(typical_length, sets)) < (viewer.glance.spec.pixels or 0) / 2:
        return finding
    with suppress(StyleDiffError):
        without = np.stack([scores for scores, _ in _glance(examples.low[:_FIRST], direction, sets, viewer).values()])
        level, peak = float(np.median(without)), float(np.median(without.max(axis=1)))

        def regions_of(shown: Sequence[Example]) -> dict[tuple[bool, int], Floats]:
            return {
                key: boxes[scores.argmax()]
                for key, (scores, boxes) in _glance(shown, direction, sets, viewer).items()
                if scores.max() > peak and np.mean(scores > (level + scores.max()) / 2) <= _MOST_WINDOWS
            }

        if len(regions_of(examples.high[:_FIRST])) > _FIRST / 2:
            regions = regions_of([*examples.high, *examples.most_different])
            place = place_of(np.stack(list(regions.values())))
            return replace(finding, examples=outlined(examples, regions, sets), place=place)
    return finding


def _glance(
    examples: Sequence[Example], direction: Floats, sets: Sequence[Embedding], viewer: Viewer
) -> dict[tuple[bool, int], tuple[Floats, Floats]]:
    """Each example's windows: their scores and boxes."""
    seen: dict[tuple[bool, int], tuple[Floats, Floats]] = {}
    for in_b in {example.side == "b" for example in examples}:
        rows = np.unique([example.row for example in examples if (example.side == "b") == in_b])
        [windows] = windows_of([sets[in_b]], [rows], viewer.glance, viewer.threads)
        for row, record in zip(rows[windows.read].tolist(), windows.records, strict=True):
            seen[in_b, row] = window_vectors(record) @ direction, record["boxes"].astype(np.float32)
    return seen
