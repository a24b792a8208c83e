"""The result of monitor as JSON. docs/monitor.md describes it."""

from dataclasses import asdict
from typing import Any

from stylediff.report import monitor_sentences as words
from stylediff.report.data import HEADER
from stylediff.tasks.compare.results import Share
from stylediff.tasks.monitor.results import Change, Timeline, Trend, Verdict


def timeline_data(result: Timeline) -> dict[str, Any]:
    return {
        **HEADER,
        "alarm": result.alarm,
        "summary": words.headline(result),
        "every": result.every,
        "reference": None if result.reference is None else _set_data(result.reference),
        "batches": list(map(_batch_data, result.batches)),
        "findings": [_trend_data(trend, result) for trend in result.findings],
        "ignored": list(result.ignored),
        "undated": list(result.undated),
        "notes": words.notes(result),
        "encoder": result.encoder,
    }


def _set_data(batch: Verdict) -> dict[str, Any]:
    return {"source": batch.source, "images": batch.images, "skipped": list(map(asdict, batch.skipped))}


def _batch_data(batch: Verdict) -> dict[str, Any]:
    verdict = {"baseline": batch.baseline, "unfinished": batch.unfinished, "alarm": batch.alarm}
    return {**_set_data(batch), **verdict, "findings": list(map(_change_data, batch.findings))}


def _change_data(change: Change) -> dict[str, Any]:
    """As in compare, with the baseline as A and the batch as B."""

    def share(value: Share) -> dict[str, float] | None:
        return asdict(value) if value and change.counted else None

    return {
        "name": change.name,
        "kind": change.kind,
        "within": None,
        "named": change.named,
        "more_in": "b" if change.rising else "a",
        "since": change.since,
        "share_a": share(change.share_baseline),
        "share_b": share(change.share_batch),
        "share_since": share(change.share_since),
        "sentence": words.claim(change),
    }


def _trend_data(trend: Trend, result: Timeline) -> dict[str, Any]:
    names, skipped = [batch.name for batch in result.timeline], len(result.timeline) - len(result.batches)
    return {
        **_change_data(trend.latest),
        "episodes": [{part: names[place] for part, place in vars(each).items()} for each in trend.stretches],
        "plotted": words.plotted(trend.latest),
        "shares": [share.value if share else None for share in trend.shares[skipped:]],
        "examples": {"before": [each.path for each in trend.before], "after": [each.path for each in trend.after]},
    }
