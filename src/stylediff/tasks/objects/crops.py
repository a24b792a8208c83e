"""The objects as images of their own: a bounded random sample of each class, embedded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, random_rows, standardized
from stylediff.base.progress import tell
from stylediff.data.annotations.index import LabelIndex
from stylediff.data.items import Table
from stylediff.embedding.embedded import Embedding
from stylediff.features.file_properties import ENCODING_PROPERTIES
from stylediff.features.space import Space
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.objects.objects import Grouped, Objects, in_images, objects_of

Embed = Callable[[Sequence[Table]], list[Embedding]]
"""With the encoder that embedded the whole images."""

# For each set. These bound the time, which is that of as many images.
CROPS_PER_CLASS, MOST_CLASSES = 200, 20
FEWEST_GROUPS = 10
# A crop's size and shape are its box's, and are told from the labels.
_OF_THE_BOX = "frame size", "aspect ratio"


@dataclass(frozen=True, eq=False)
class Crops:
    """Of one set. Crop i is of class `classes[i]`, in the set's row `rows[i]`, and stands for `weights[i]` boxes."""

    embedding: Embedding
    rows: Indices
    classes: NDArray[np.str_]
    weights: Floats


def embed_crops(sets: Sequence[Embedding], indexes: Sequence[LabelIndex], embed: Embed) -> list[Crops]:
    """Of every class. The rare ones are whole, and the common ones share what is left of a set's limit."""
    sides = objects_of(sets, indexes)
    counts = [np.bincount(side.codes, minlength=len(side.classes)) for side in sides]
    chosen = [
        _sampled([np.flatnonzero(side.codes == code) for code in range(len(own))], _quota(own))
        for side, own in zip(sides, counts, strict=True)
    ]
    found = []
    for side, own, crops in zip(sides, counts, _embedded(sides, chosen, sets, embed), strict=True):
        codes = side.codes[crops.indices]
        weights = own[codes] / np.bincount(codes)[codes]
        found.append(Crops(crops, side.boxes.rows[crops.indices], np.array(side.classes, np.str_)[codes], weights))
    return found


def sample_classes(sides: Sequence[Grouped], sets: Sequence[Embedding], embed: Embed) -> list[Embedding]:
    """Each set's crops of the classes that enough groups of both have."""
    groups = np.min([side.group_counts() for side in sides], axis=0)
    codes = [
        code for code in np.argsort(-groups, kind="stable")[:MOST_CLASSES].tolist() if groups[code] >= FEWEST_GROUPS
    ]
    chosen = [_sampled([side.searched(code) for code in codes], CROPS_PER_CLASS) for side in sides]
    return _embedded(sides, chosen, sets, embed)


def crop_findings(
    sides: Sequence[Grouped], crops: Sequence[Embedding], space: Space, options: CompareOptions
) -> Iterator[tuple[list[Finding], tuple[str, ...]]]:
    """For each class, its findings and the names that were ignored. The classes share `options.level_share`."""
    codes = [side.codes[each.indices] for side, each in zip(sides, crops, strict=True)]
    compared = np.intersect1d(codes[0], codes[1]).tolist()
    groups = sides[0].box_groups.tolist(), sides[1].box_groups.tolist()
    for code in compared:
        a, b = (each.take(own == code) for each, own in zip(crops, codes, strict=True))
        within = replace(
            options,
            group_by=groups,
            ignore=[*_OF_THE_BOX, *options.ignore],
            level_share=options.level_share / len(compared),
        )
        diff = compare_sets(a, b, space, within)
        rows = sides[0].boxes.rows[a.indices], sides[1].boxes.rows[b.indices]
        findings = [
            replace(
                finding,
                examples=in_images(finding.examples, (a.table, b.table), sides),
                profile=replace(finding.profile, rows=rows),
                asked=False,
                goes_with="size in pixels" if _follows_size(finding, a, b) else finding.goes_with,
                within=sides[0].classes[code],
                of_boxes=True,
            )
            for finding in diff.findings
            # The files are those of the whole images.
            if finding.kind != "health" and finding.name not in ENCODING_PROPERTIES
        ]
        yield findings, tuple(name for name in diff.ignored if name not in _OF_THE_BOX)


def _follows_size(finding: Finding, a: Embedding, b: Embedding) -> bool:
    """A small crop is enlarged for the encoder, and so looks blurred and plain."""
    assert a.properties is not None and b.properties is not None
    crops = np.concatenate([a.properties, b.properties])
    sizes = standardized(np.log(crops["width"]) + np.log(crops["height"]))
    scores = standardized(np.concatenate([finding.profile.a, finding.profile.b]))
    # The part of the finding's gap that the gap in size would give.
    of_size, own = (values[len(a) :].mean() - values[: len(a)].mean() for values in (sizes, scores))
    return finding.shape != "spread" and bool(np.mean(sizes * scores) * of_size * own > own**2 / 2)


def _quota(counts: Indices) -> int:
    """The most of one class that keeps all of them within the limit."""
    limit = CROPS_PER_CLASS * MOST_CLASSES
    return max(1, int(np.count_nonzero(np.minimum(counts[:, None], np.arange(1, limit + 1)).sum(axis=0) <= limit)))


def _sampled(classes: list[Indices], at_most: int) -> Indices:
    return np.sort(np.concatenate([np.empty(0, np.intp), *(own[random_rows(len(own), at_most)] for own in classes)]))


def _embedded(
    sides: Sequence[Objects], chosen: Sequence[Indices], sets: Sequence[Embedding], embed: Embed
) -> list[Embedding]:
    tables = [side.crops(boxes) for side, boxes in zip(sides, chosen, strict=True)]
    if count := sum(map(len, tables)):
        tell(f"Looking at the crops of {count:,} boxes.")
    embedded = iter(embed(wanted) if (wanted := list(filter(len, tables))) else ())
    return [next(embedded) if len(table) else images.take([]) for table, images in zip(tables, sets, strict=True)]
