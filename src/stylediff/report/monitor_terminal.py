"""The result of monitor in the terminal."""

from rich.text import Text

from stylediff.base.progress import printable
from stylediff.report import monitor_sentences as words
from stylediff.report.sentences import percent
from stylediff.report.terminal import list_skipped, open_with, table_of
from stylediff.tasks.monitor.results import Change, Timeline

_BATCHES_SHOWN = 31


def warn_skipped(result: Timeline) -> None:
    """The latest come first."""
    skipped = [entry for batch in reversed(result.timeline) for entry in batch.skipped]
    list_skipped(skipped, f"of {len(skipped) + sum(batch.images for batch in result.timeline):,} files")


def print_timeline(result: Timeline) -> None:
    console, shown = open_with(words.headline(result), {}), result.timeline[-_BATCHES_SHOWN:]
    if earlier := len(result.timeline) - len(shown):
        console.print(Text(f"The report also has the {earlier:,} batches before these.", "dim"))
    rows = [
        [each.name, words.status(each), ", ".join(map(_label, each.findings)), f"{each.images:,}"] for each in shown
    ]
    console.print(table_of(["Batch", "Status", "Findings"], ["Images"], rows), "", soft_wrap=False)
    for line in [*(words.claim(trend.latest) for trend in result.findings), *words.notes(result)]:
        console.print(Text(printable(line)))


def _label(change: Change) -> str:
    name = change.name if change.rising else f"less {change.name}"
    return f"{name} {percent(change.share_batch.value)}" if change.counted and change.share_batch else name
