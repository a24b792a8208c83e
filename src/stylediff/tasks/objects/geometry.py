"""Findings on the size, shape and position of each class's boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_rows, standardized
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.sample import SEARCH_LIMIT, Sample
from stylediff.search.design import Design
from stylediff.search.patterns import Columns, features
from stylediff.search.testing import run_test
from stylediff.stats.adjusted import Adjusted
from stylediff.stats.significance import LEVEL
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.examples import pick_examples
from stylediff.tasks.compare.results import Finding, Measurement, Profile
from stylediff.tasks.compare.shares import separating_threshold, share_past
from stylediff.tasks.objects.measures import MEASURES, SIZE, geometry, rounded
from stylediff.tasks.objects.objects import Grouped, in_images

# With fewer groups on a side, no relabelling is rare enough to be significant.
_FEWEST_GROUPS = 5
# Of the false alarms, this part is for the classes together.
_TOGETHER = 0.3
_MIDDLE = 0.1, 0.9


def geometry_findings(sides: Sequence[Grouped], level_share: float, normalize: bool) -> list[Finding]:
    """Each class alone; then together those that showed nothing alone, as they may each be too rare to."""
    groups = np.min([side.group_counts() for side in sides], axis=0)
    alone, shared = np.flatnonzero(groups >= _FEWEST_GROUPS).tolist(), np.flatnonzero(groups).tolist()
    found, classes, columns = list[Finding](), sides[0].classes, list(range(len(MEASURES)))
    for code in alone:
        own = _findings(sides, [code], columns, level_share * (1 - _TOGETHER) / len(alone), normalize)
        found += (replace(finding, within=classes[code]) for finding in own)
    for column, name in enumerate(MEASURES):
        told = [finding for finding in found if finding.name == name]
        rest = [code for code in shared if all(finding.within != classes[code] for finding in told)]
        if len(rest) > 1:
            together = _findings(sides, rest, [column], level_share * _TOGETHER / len(MEASURES), normalize)
            found += (each for each in together if all(each.more_in == finding.more_in for finding in told))
    return found


def _findings(
    sides: Sequence[Grouped], codes: list[int], columns: list[int], level_share: float, normalize: bool
) -> Iterator[Finding]:
    searched = [side.searched(*codes) for side in sides]
    chosen = [(side, boxes[random_rows(len(boxes), SEARCH_LIMIT)]) for side, boxes in zip(sides, searched, strict=True)]
    values = np.vstack([geometry(side.boxes.corners[boxes], side.boxes.frames[boxes]) for side, boxes in chosen])
    if len(codes) > 1:
        values = _class_for_class(values, np.concatenate([side.codes[boxes] for side, boxes in chosen]))
    in_b = np.repeat([False, True], [len(boxes) for _, boxes in chosen])
    design = Design(in_b, np.concatenate([side.box_groups[boxes] for side, boxes in chosen]))
    # Together, the spread would follow the mix of classes.
    tested = Columns(values[:, columns], 1, one_ended=len(codes) > 1, may_be_rare=False)
    test = run_test([tested], design, None, level_share)
    significant = test.p_values[0] <= LEVEL
    if not significant.any():
        return
    patterns, p_values = test.patterns[0][significant], test.p_values[0][significant]
    gaps = Adjusted(features(tested, patterns, design), design.unit_target).gaps
    crops = [side.crops(boxes) for side, boxes in chosen]
    of_a, of_b = map(Embedding, crops, np.split(standardized(values[:, :-1]), [len(crops[0])]))
    sample = Sample.of(of_a, of_b)
    pixels = Measurement("pixels", *(rounded(2 ** np.median(side)) for side in sample.split(values[:, -1])))
    settled = set()
    # Shifts come first, and a shift of one side is also a spread of the two.
    for pattern, p_value, gap in zip(patterns, p_values.tolist(), gaps.tolist(), strict=True):
        column, spread = columns[pattern["column"]], pattern["shape"] == "spread"
        name, own = list(MEASURES)[column], values[:, column]
        a, b = sample.split(own)
        typical = (_ranges if spread else _middles)(name, a, b, gap)
        if column in settled or typical is None:
            continue
        settled.add(column)
        middle = float(np.median(own))
        counted = np.abs(own - middle) if spread else own
        threshold = separating_threshold(counted, design, gap > 0)
        share_a, share_b = (share_past(counted[side], threshold, 0, design.units[side]) for side in (~in_b, in_b))
        above, below = (middle + threshold, middle - threshold) if spread else (threshold, None)
        rows_a, rows_b = (side.boxes.rows[boxes] for side, boxes in chosen)
        examples = pick_examples(own, above, gap > 0, "spread" if spread else "shift", sample, design)
        yield Finding(
            name=name,
            kind="label",
            more_in="b" if gap > 0 else "a",
            distance=float(wasserstein(a[:, None], b[:, None], normalize)[0]),
            p_value=p_value,
            shape="spread" if spread else "shift",
            share_a=share_a,
            share_b=share_b,
            examples=in_images(examples, crops, sides, outlined=True),
            profile=Profile(a, b, above, below, rows=(rows_a, rows_b)),
            typical=typical,
            measured=(pixels,) if name == SIZE and not spread else (),
            of_boxes=True,
        )


def _class_for_class(values: Floats, codes: Indices) -> Floats:
    """Each class is moved to the common mean, so that another mix of classes is no difference."""
    classes = Design(np.zeros(len(codes)), codes)
    return np.asarray(values - classes.by_unit(values)[classes.units] + values.mean(axis=0)).round(3)


def _middles(name: str, a: Floats, b: Floats, gap: float) -> tuple[str, str] | None:
    """The medians, or failing them the means. None if neither bears out the test in the digits that are told."""
    for middle in np.median, np.mean:
        of_a, of_b = float(middle(a)), float(middle(b))
        if (of_b - of_a) * gap > 0 and MEASURES[name](of_a) != MEASURES[name](of_b):
            return MEASURES[name](of_a), MEASURES[name](of_b)
    return None


def _ranges(name: str, a: Floats, b: Floats, gap: float) -> tuple[str, str] | None:
    ends = np.array([np.quantile(side, _MIDDLE) for side in (a, b)])
    first, second = (" to ".join(map(MEASURES[name], pair)) for pair in ends.tolist())
    return (first, second) if (np.ptp(ends[1]) - np.ptp(ends[0])) * gap > 0 and first != second else None
