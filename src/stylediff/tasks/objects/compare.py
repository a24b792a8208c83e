"""Compares two annotated sets: their labels, their whole images, and the crops of each class."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylediff.data.annotations.census import Census, ClassCount
from stylediff.data.annotations.index import LabelIndex
from stylediff.embedding.embedded import Embedding
from stylediff.features.conditions import NO_CONDITIONS, Conditions
from stylediff.features.space import Space
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.gate import distance_gate
from stylediff.tasks.compare.results import Diff, Finding, Gate
from stylediff.tasks.objects import measures
from stylediff.tasks.objects.counts import count_findings
from stylediff.tasks.objects.crops import Embed, crop_findings, sample_classes
from stylediff.tasks.objects.geometry import geometry_findings
from stylediff.tasks.objects.objects import Grouped, objects_of

# How the four searches share the false alarms.
_WHOLE, _COUNTS, _GEOMETRY, _CROPS = 0.4, 0.2, 0.2, 0.2
# The same finding in more classes than this comes after all the others.
_CLASSES_EARLY = 2


def compare_objects(
    a: Embedding,
    b: Embedding,
    space: Space,
    options: CompareOptions,
    indexes: Sequence[LabelIndex],
    embed: Embed,
    conditions: Conditions = NO_CONDITIONS,
) -> Diff:
    """The `conditions` may add columns to the search of the whole images, and nothing else."""
    unwanted = {name.strip().lower() for name in options.ignore} & set(measures.NAMES)
    others = [name for name in options.ignore if name.strip().lower() not in unwanted]
    every, level = replace(options, top=sys.maxsize, ignore=others), options.level_share
    objects = objects_of((a, b), indexes)
    whole = compare_sets(a, b, space, replace(every, level_share=level * _WHOLE), conditions)
    sides = [Grouped(**vars(side), groups=groups) for side, groups in zip(objects, whole.evidence.units, strict=True)]

    counted: list[Finding] = []
    if not options.only_asked:
        counted += count_findings(sides, level * _COUNTS, options.normalize)
        counted += geometry_findings(sides, level * _GEOMETRY, options.normalize)
    ignored = [*whole.ignored, *(finding.name for finding in counted if finding.name in unwanted)]
    # When one class goes, the share of every other rises, so shares come last.
    counted = sorted(
        (finding for finding in counted if finding.name not in unwanted),
        key=lambda finding: (finding.name == measures.SHARE, finding.p_value),
    )
    crops, seen = sample_classes(sides, (a, b), embed), list[Finding]()
    ungated = replace(every, level_share=level * _CROPS, fail_above=None, fail_on_overlap=False)
    for findings, left_out in crop_findings(sides, crops, space, ungated):
        seen += findings
        ignored += left_out

    found = _in_order(counted, seen, whole.findings)
    return replace(
        whole,
        verdict="differs" if found else whole.verdict,
        findings=tuple(found[: options.top]),
        not_shown=max(0, len(found) - options.top),
        ignored=tuple(dict.fromkeys(ignored)),
        explained=None,
        gate=_gate(whole.gate, [*counted, *seen]),
        objects=_census(sides, crops),
    )


def _in_order(counted: list[Finding], seen: list[Finding], whole: Sequence[Finding]) -> list[Finding]:
    """The lists take turns, so that many classes cannot crowd out the rest. The labels lead, with two turns to one."""
    ranked = []
    for findings, step in (counted, 0.5), (sorted(seen, key=lambda finding: finding.p_value or 0), 1):
        told, places = Counter[tuple[str, str]](), Counter[bool]()
        for finding in findings:
            told[finding.name, finding.more_in] += 1
            late = told[finding.name, finding.more_in] > _CLASSES_EARLY or finding.goes_with is not None
            ranked.append((late, places[late] * step, finding))
            places[late] += 1
    ranked += ((False, place, finding) for place, finding in enumerate(whole))
    return [finding for *_, finding in sorted(ranked, key=lambda entry: entry[:2])]


def _gate(whole: Gate | None, added: list[Finding]) -> Gate | None:
    if whole is None or whole.fail_above is None or whole.status == "failed":
        return whole
    named = [replace(each, name=f"{each.name}, within {each.within}") if each.within else each for each in added]
    gate = distance_gate(named, iter(()), whole.fail_above, detectable=0, too_few=False)
    return whole if gate.passed else gate


def _census(sides: Sequence[Grouped], crops: Sequence[Embedding]) -> Census:
    classes = sides[0].classes
    codes = [
        *(side.codes for side in sides),
        *(side.codes[each.indices] for side, each in zip(sides, crops, strict=True)),
    ]
    counts = np.stack([np.bincount(each, minlength=len(classes)) for each in codes], axis=1).tolist()
    rows = (ClassCount(name, (own[0], own[1]), (own[2], own[3])) for name, own in zip(classes, counts, strict=True))
    return Census(sides[0].boxes.account, sides[1].boxes.account, tuple(rows))
