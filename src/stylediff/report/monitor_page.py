"""The page of monitor."""

import math
from dataclasses import dataclass

from stylediff.embedding.embedded import Embedding
from stylediff.report import html, monitor_sentences
from stylediff.tasks.compare.results import ImageSet
from stylediff.tasks.monitor.results import Timeline, Trend


@dataclass(frozen=True)
class Bar:
    """`height` is in percent of the plot's."""

    height: float
    state: str
    title: str


def thumbnail(images: Embedding, row: int) -> str:
    return next(iter(html.thumbnails("", ImageSet.of(images), [row]).values()), "")


def timeline_page(result: Timeline) -> str:
    return html.render("monitor.html", result=result, words=monitor_sentences, plot=_plot, sides=_NoSides())


class _NoSides(dict[str, None]):
    """The shared page lists two sets, and asks the first for its encoder."""

    a, encoder = property(lambda self: self), None


def _plot(trend: Trend, result: Timeline) -> tuple[float, list[Bar]]:
    """The share at the top of the plot, and a bar for each batch."""
    highest = max(share.value for share in trend.shares if share)
    top = next(each for each in (0.05, 0.1, 0.2, 0.5, 1) if each >= highest)
    bars = []
    for place, (batch, share) in enumerate(zip(result.timeline, trend.shares, strict=True)):
        stretch = next((each for each in trend.stretches if each.began <= place <= each.last), None)
        state = "baseline" if batch.baseline else "quiet"
        state = state if stretch is None else "alarm" if place >= stretch.detected else "begun"
        value = 0 if math.isnan(share.value) else share.value
        said = f"{value:.1%}" if share else "no images"
        bars.append(Bar(100 * value / top, state, f"{batch.source}: {said}"))
    return top, bars
