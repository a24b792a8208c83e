"""The pages of `compare` and `select`."""

from collections.abc import Sequence
from typing import Any

from stylediff.base.arrays import random_order
from stylediff.report.album import Thumbnails, album_of, example_thumbnails, thumbnails
from stylediff.report.chart import distances_outline
from stylediff.report.data import blank_files
from stylediff.report.explorer import explorer_of
from stylediff.report.html import render
from stylediff.report.ledger import Ledger
from stylediff.tasks.compare.results import Diff, Finding, ImageSet
from stylediff.tasks.select.results import Cover, Pick

_FINDINGS_DETAILED = 30
_SAMPLE_SHOWN, _PICKS_SHOWN, _PAIRS_SHOWN = 12, 48, 24


def diff_page(diff: Diff) -> str:
    detailed, sides = diff.all_reported[:_FINDINGS_DETAILED], {"a": diff.a, "b": diff.b}
    as_in_paper = diff.rank == "paper" or any(finding.traversals for finding in detailed)
    all_axes = distances_outline(diff.distances) if as_in_paper or diff.fit else None
    values = explored(diff, detailed, pair_thumbnails(diff.a, diff.b, diff.in_both))
    return render("diff.html", diff=diff, sides=sides, blank=blank_files(diff), all_axes=all_axes, **values)


def explored(diff: Diff, detailed: Sequence[Finding], shown: Thumbnails) -> dict[str, Any]:
    """What findings.html, sample.html and map.html need. The page also has the pictures that are `shown`."""
    sample, urls = random_sample(diff)
    urls |= shown | example_thumbnails(diff, detailed)
    anchors = [f"finding-{number + 1}" for number in range(len(detailed))]
    pca = diff.axes.names[0].startswith("component")
    explorer = explorer_of(Ledger.of_diff(diff), anchors, urls, None if diff.provisional else diff.atlas, pca)
    return {"detailed": detailed, "thumbnails": urls, "sample": sample, "explorer": explorer}


def random_sample(diff: Diff, count: int = _SAMPLE_SHOWN) -> tuple[dict[str, list[str]], Thumbnails]:
    """The paths of each side that has pictures, and those. A phone shows only the first, so their order is random."""
    urls: Thumbnails = {}
    for key, side in ("a", diff.a), ("b", diff.b):
        urls |= thumbnails(key, side, random_order(len(side))[:count].tolist())
    sample = {key: [str(path) for (side, path), url in urls.items() if side == key and url] for key in "ab"}
    return {key: paths for key, paths in sample.items() if paths}, urls


def pair_thumbnails(a: ImageSet, b: ImageSet, pairs: Sequence[tuple[str, str]]) -> Thumbnails:
    """Of a few pairs, spread over all."""
    urls: Thumbnails = {}
    for key, side, paths in zip("ab", (a, b), zip(*spread(pairs, _PAIRS_SHOWN), strict=True), strict=False):
        wanted = set(paths)
        urls |= thumbnails(key, side, (row for row, name in enumerate(album_of(side.table).names) if name in wanted))
    return urls


def spread(items: Sequence[Any], at_most: int) -> Sequence[Any]:
    return items[:: max(1, -(-len(items) // at_most))]


def cover_page(cover: Cover) -> str:
    by_gap: dict[str, list[Pick]] = {gap.name: [] for gap in cover.gaps}
    for pick in cover.picks:
        by_gap.setdefault(pick.gap, []).append(pick)
    # Spread evenly, so that the page shows the weakest picks as well as the best.
    shown = {name: spread(picks, _PICKS_SHOWN) for name, picks in by_gap.items()}
    urls = thumbnails("b", cover.real, (pick.row for picks in shown.values() for pick in picks))
    anchors = {name: f"gap-{number}" for number, name in enumerate(by_gap, 1)}
    explorer = explorer_of(Ledger.of_cover(cover, anchors), ["picks", *anchors.values()], urls, cover.atlas)
    values = {"sides": {"a": cover.dev, "b": cover.real}, "roles": {"a": "Development", "b": "Real"}}
    return render("cover.html", cover=cover, by_gap=by_gap, shown=shown, thumbnails=urls, explorer=explorer, **values)
