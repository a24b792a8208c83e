"""The page of monitor."""

from dataclasses import dataclass

from stylediff.embedding.embedded import Embedding
from stylediff.report import html, monitor_sentences
from stylediff.tasks.compare.results import ImageSet
from stylediff.tasks.monitor.results import Timeline, Trend, Verdict


@dataclass(frozen=True)
class Bar:
    """`height` is in percent of the plot's."""

    height: float
    state: str
    title: str


class Span:
    """Some batches as one of the two sets that head every page."""

    encoder = None

    def __init__(self, batches: list[Verdict]) -> None:
        self.name = " to ".join(dict.fromkeys([batches[0].name, batches[-1].name]))
        self.skipped, self._images = (
            [entry for batch in batches for entry in batch.skipped],
            sum(batch.images for batch in batches),
        )

    def __len__(self) -> int:
        return self._images


def thumbnail(images: Embedding, row: int) -> str:
    return next(iter(html.thumbnails("", ImageSet.of(images), [row]).values()), "")


def timeline_page(result: Timeline) -> str:
    baseline, watched = ([batch for batch in result.timeline if batch.baseline == part] for part in (True, False))
    sides = {key: Span(batches) for key, batches in {"a": baseline, "b": watched}.items() if batches}
    values = {"result": result, "sides": sides, "roles": {"a": "Baseline", "b": "Watched"}}
    return html.render("monitor.html", words=monitor_sentences, plot=_plot, **values)


def _plot(trend: Trend, result: Timeline) -> tuple[float, list[Bar]]:
    """The share at the top of the plot, and a bar for each batch."""
    highest = max(share.value for share in trend.shares if share)
    top = next(each for each in (0.05, 0.1, 0.2, 0.5, 1) if each >= highest)
    bars = []
    for place, (batch, share) in enumerate(zip(result.timeline, trend.shares, strict=True)):
        stretch = next((each for each in trend.stretches if each.began <= place <= each.last), None)
        state = "baseline" if batch.baseline else "quiet"
        state = state if stretch is None else "alarm" if place >= stretch.detected else "begun"
        value, said = (share.value, f"{share.value:.1%}") if share else (0, "no images")
        bars.append(Bar(100 * value / top, state, f"{batch.name}: {said}"))
    return top, bars
