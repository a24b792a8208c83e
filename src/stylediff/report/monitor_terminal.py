"""The result of monitor in the terminal."""

from rich.text import Text

from stylediff.base.progress import printable
from stylediff.report import monitor_sentences as words
from stylediff.report.terminal import list_skipped, open_with, table_of
from stylediff.tasks.monitor.results import Timeline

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
        [each.name, words.status(each), ", ".join(map(words.label, each.findings)), f"{each.images:,}"]
        for each in shown
    ]
    console.print(table_of(["Batch", "Status", "Findings"], ["Images"], rows), "", soft_wrap=False)
    told = (f"{words.claim(trend.latest)} {words.course(trend, result)[-1]}" for trend in result.findings)
    for line in [*told, *words.notes(result)]:
        console.print(Text(printable(line)))
