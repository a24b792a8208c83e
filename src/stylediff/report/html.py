"""Self-contained pages: no script, and no request to anywhere."""

import base64
import io
import warnings
from collections.abc import Iterable
from html import escape
from typing import Any

from PIL import Image

from stylediff.base.threads import threaded_map
from stylediff.data.accounting import set_aside_line, stale_message
from stylediff.data.decode import decode_item
from stylediff.data.media import UnreadableImage
from stylediff.data.parts import PartReader, reading_order, split_part
from stylediff.report import sentences, slice_sentences
from stylediff.report.chart import chart, distances_outline
from stylediff.report.object_pictures import box_picture
from stylediff.tasks.compare.results import Diff, Example, Finding, ImageSet
from stylediff.tasks.select.results import Cover

Thumbnails = dict[tuple[str, ...], str]
"""Data URLs by side and path. An image that can no longer be read has an empty one."""

_THUMBNAIL_SIDE = 200
_FINDINGS_DETAILED = 30
_PICKS_SHOWN = 48
_LISTED = 500


def diff_page(diff: Diff) -> str:
    sides = {"a": diff.a, "b": diff.b}
    detailed = diff.all_reported[:_FINDINGS_DETAILED]
    urls = example_thumbnails(diff, detailed)
    as_in_paper = diff.rank == "paper" or any(finding.traversals for finding in detailed)
    all_axes = distances_outline(diff.distances) if as_in_paper or diff.fit else None
    return render("diff.html", diff=diff, sides=sides, detailed=detailed, thumbnails=urls, all_axes=all_axes)


def cover_page(cover: Cover) -> str:
    by_gap: dict[str, list[Any]] = {gap.name: [] for gap in cover.gaps}
    for pick in cover.picks:
        by_gap.setdefault(pick.gap, []).append(pick)
    # Spread evenly, so that the page shows the weakest picks as well as the best.
    shown = {name: picks[:: max(1, -(-len(picks) // _PICKS_SHOWN))] for name, picks in by_gap.items()}
    urls = thumbnails("b", cover.real, (pick.row for picks in shown.values() for pick in picks))
    sides = {"a": cover.dev, "b": cover.real}
    return render("cover.html", cover=cover, sides=sides, by_gap=by_gap, shown=shown, thumbnails=urls)


def in_frame(page: str) -> str:
    """For a notebook, whose own styles the page must not touch."""
    return f'<iframe sandbox srcdoc="{escape(page)}" style="width:100%;height:720px;border:0"></iframe>'


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("stylediff.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(template).render(
        say=sentences,
        slices=slice_sentences,
        chart=chart,
        data_url=_data_url,
        listed=_LISTED,
        set_aside_line=set_aside_line,
        **values,
    )


def _data_url(image: Image.Image) -> str:
    """A thumbnail, with none of the file's metadata."""
    image = image.copy()
    image.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    image.info.clear()
    image.save(encoded := io.BytesIO(), "JPEG", quality=82)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()


def example_thumbnails(diff: Diff, findings: Iterable[Finding]) -> Thumbnails:
    shown = [example for finding in findings for row in vars(finding.examples).values() for example in row]
    in_a, in_b = ([each.row for each in shown if each.side == key and not each.box] for key in "ab")

    def of_box(example: Example) -> str:
        assert example.box is not None
        image = (diff.b if example.side == "b" else diff.a).table.item(example.row)
        try:
            return _data_url(box_picture(image, example.box, example.outlined, _THUMBNAIL_SIDE))
        except UnreadableImage:
            return ""

    boxes = {(each.side, each.path, *["outlined"] * each.outlined): each for each in shown if each.box}
    of_boxes: Thumbnails = dict(zip(boxes, threaded_map(of_box, boxes.values()), strict=True))
    return thumbnails("a", diff.a, in_a) | thumbnails("b", diff.b, in_b) | of_boxes


def thumbnails(key: str, side: ImageSet, rows: Iterable[int]) -> Thumbnails:
    items = side.table.items
    if items is None:
        return {}

    wanted, stale = sorted(set(rows)), list[str]()
    wanted = [wanted[place] for place in reading_order([items[row] for row in wanted])]

    def thumbnail(row: int, parts: PartReader | None = None) -> str:
        try:
            return _data_url(decode_item(items[row], _THUMBNAIL_SIDE * 3 // 4, parts).pixels)
        except UnreadableImage as reason:
            stale.extend([f"{items[row].name}: {reason}"] if items[row].digest else [])
            return ""

    whole = [row for row in wanted if not split_part(items[row].file or "")]
    with PartReader() as parts:
        urls = [*threaded_map(thumbnail, whole), *(thumbnail(row, parts) for row in wanted[len(whole) :])]
    if stale:
        warnings.warn(stale_message(len(stale), "report's images", side.name, min(stale)), stacklevel=1)
    return {(key, side.table.name_of(row)): url for row, url in zip(wanted, urls, strict=True)}
