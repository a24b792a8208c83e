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

# A finding is local if its typical example's peak is this many times as high as those of images without it, and at most
# this part of the windows reach half of the peak. where.py
_LEAST_PEAK, _MOST_WINDOWS = 2, 1 / 3
# So many examples from each end decide that.
_FIRST = 4


def located(finding: Finding, sets: Sequence[Embedding], viewer: Viewer) -> Finding:
    """Unchanged if the pictures or the model are no longer at hand."""
    examples, direction = finding.examples, finding.profile.direction
    if direction is None or finding.look or not finding.significant or finding.shape == "spread" or not examples.low:
        return finding
    if min(map(typical_length, sets)) < (viewer.glance.spec.pixels or 0) / 2:
        return finding
    with suppress(StyleDiffError):
        having, lacking = (
            [scores for scores, _ in _glance(end[:_FIRST], direction, sets, viewer).values()]
            for end in (examples.high, examples.low)
        )
        peak, usual_peak = (np.median(list(map(np.max, end))) for end in (having, lacking))
        extent = np.median([np.mean(scores > scores.max() / 2) for scores in having])
        if peak > _LEAST_PEAK * usual_peak and extent <= _MOST_WINDOWS:
            seen = _glance([*examples.high, *examples.most_different], direction, sets, viewer)
            regions = {
                key: boxes[scores.argmax()] for key, (scores, boxes) in seen.items() if scores.max() > usual_peak
            }
            place = place_of(np.stack(list(regions.values())))
            return replace(finding, examples=outlined(examples, regions, sets), place=place)
    return finding


def _glance(
    examples: Sequence[Example], direction: Floats, sets: Sequence[Embedding], viewer: Viewer
) -> dict[tuple[bool, int], tuple[Floats, Floats]]:
    """Each example's windows: their scores above its median, and their boxes. Attention spreads a mark to them all."""
    seen: dict[tuple[bool, int], tuple[Floats, Floats]] = {}
    for in_b in {example.side == "b" for example in examples}:
        rows = np.unique([example.row for example in examples if (example.side == "b") == in_b])
        [windows] = windows_of([sets[in_b]], [rows], viewer.glance, viewer.threads)
        for row, record in zip(rows[windows.read].tolist(), windows.records, strict=True):
            scores = window_vectors(record) @ direction
            seen[in_b, row] = scores - np.median(scores), record["boxes"].astype(np.float32)
    return seen
