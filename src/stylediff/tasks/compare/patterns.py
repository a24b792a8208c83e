"""The ways in which two sets can differ along an axis, each as a feature of the images."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, blocks
from stylediff.stats.significance import Relabellings, total_evidence
from stylediff.tasks.compare.candidates import POOR_MATCH, SMALLEST_MODE, Candidates
from stylediff.tasks.compare.results import Shape
from stylediff.tasks.compare.sample import Sample

Patterns = NDArray[Any]
"""Records of type PATTERN."""

# A rare pattern is the `size` units at one `end` of the axis; membership rises from 0 to 1 across its `edges`.
PATTERN = np.dtype(
    [
        ("axis", np.intp),
        ("shape", "U6"),
        ("size", np.intp),
        ("end", np.float32),
        ("edges", np.float32, (3,)),
        ("log_prior", np.float32),
    ]
)

SHAPE_PRIORS: dict[Shape, float] = {"shift": 0.4, "spread": 0.05, "rare": 0.55}
_RARE_PATTERNS = 400
_COLUMNS_PER_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Weighed:
    """Each pattern's evidence with its prior, and the log of their sum under each relabelling."""

    candidates: Candidates
    patterns: Patterns
    evidence: Floats
    totals: Floats


def weigh(candidates: Candidates, prior: float, sample: Sample, relabellings: Relabellings) -> Weighed | None:
    groups = [_broad(candidates, "shift"), _broad(candidates, "spread"), _rare(candidates, sample)]
    observed, totals = [], []
    for group in groups:
        group["log_prior"] += np.log(prior)
        for part in blocks(len(group), _COLUMNS_PER_BLOCK):
            values = features(candidates, group[part], sample)
            if group["shape"][0] == "rare":
                evidence = relabellings.membership_evidence(values * _purity(group["size"][part]))
            else:
                evidence = relabellings.mean_evidence(values)
            evidence += group["log_prior"][part]
            observed.append(evidence[0])
            totals.append(total_evidence(evidence))
    if not observed:
        return None
    return Weighed(candidates, np.concatenate(groups), np.concatenate(observed), total_evidence(np.stack(totals, 1)))


def features(candidates: Candidates, patterns: Patterns, sample: Sample) -> Floats:
    """[units, patterns]: the side with the higher mean has more of the pattern."""
    values = candidates.standard.take(patterns["axis"], axis=1)
    for shape in np.unique(patterns["shape"]):
        chosen = patterns["shape"] == shape
        which = slice(None) if chosen.all() else np.flatnonzero(chosen)
        if shape == "spread":
            values[:, which] = np.abs(values[:, which]).clip(max=4)
        elif shape == "rare":
            toward_end = candidates.for_rare_modes.take(patterns["axis"][which], axis=1) * patterns["end"][which]
            low, middle, high = np.ascontiguousarray(patterns["edges"][which].T)
            rise = ((toward_end - low) / (middle - low + 1e-6)).clip(0, 1)
            # Inclusive, so that a block of tied values at the end counts in full.
            rise += rise * ((toward_end - middle + 1e-6) / (high - middle + 1e-6)).clip(0, 1)
            values[:, which] = rise / 2
    return sample.by_unit(values)


def plain_pattern(axis: int, shape: Shape) -> Patterns:
    return np.array((axis, shape, 0, 1, (0, 0, 0), 0), PATTERN)


def _purity(sizes: NDArray[np.intp]) -> Floats:
    """The part of a set taken to be one side's own. A large set is significant long before it is pure."""
    return np.minimum(0.95, 5 / np.sqrt(sizes)).astype(np.float32)


def _broad(candidates: Candidates, shape: Shape) -> Patterns:
    axes = candidates.broad_axes()
    patterns = np.zeros(len(axes), PATTERN)
    patterns["axis"], patterns["shape"], patterns["end"] = axes, shape, 1
    patterns["log_prior"] = np.log(SHAPE_PRIORS[shape] / max(len(axes), 1))
    return patterns


def _rare(candidates: Candidates, sample: Sample) -> Patterns:
    """The sets of extreme units that stand furthest apart from the rest. The further, the higher their prior."""
    count, axis_count = len(sample.unit_sizes), len(candidates.axes)
    if count <= 3 * SMALLEST_MODE or not axis_count:
        return np.zeros(0, PATTERN)
    sizes = np.rint(SMALLEST_MODE * 2 ** np.arange(0, np.log2(max(1.01, count / 20 / SMALLEST_MODE)), 0.5))
    sizes = sizes.astype(np.intp)
    ordered = sample.by_unit(candidates.for_rare_modes).T.copy()
    ordered.sort()
    bulk = np.abs(ordered[:, ::8] - ordered[:, [count // 2]]).mean(axis=1, keepdims=True) + 1e-3
    match = candidates.match(np.arange(axis_count)[:, None], sizes)
    ends = (1,) if candidates.vocabulary or candidates.role == "unnamed" else (1, -1)

    patterns = np.zeros((len(ends), axis_count, len(sizes)), PATTERN)
    patterns["axis"], patterns["shape"], patterns["size"] = np.arange(axis_count)[:, None], "rare", sizes
    promise = np.empty(patterns.shape)
    for index, end in enumerate(ends):
        extreme = end * ordered[:, ::-end][:, : 3 * sizes[-1]]
        sums = extreme.cumsum(axis=1)
        gap = sums[:, sizes - 1] / sizes - (sums[:, 3 * sizes - 1] - sums[:, sizes - 1]) / (2 * sizes)
        promise[index] = (gap > 1e-3) * gap / bulk * match**2 * ((match > POOR_MATCH) | (candidates.role == "asked"))
        patterns["end"][index] = end
        patterns["edges"][index] = extreme[:, np.stack([sizes * 5 // 2, sizes - 1, sizes // 3], axis=1)]

    limit = _RARE_PATTERNS if candidates.role == "named" else _RARE_PATTERNS // 4
    best: Patterns = patterns.ravel()[np.argsort(-promise.ravel())[: min(limit, np.count_nonzero(promise))]]
    weights = 1 / (np.arange(len(best)) + 20)
    best["log_prior"] = np.log(SHAPE_PRIORS["rare"] * weights / weights.sum())
    return best
