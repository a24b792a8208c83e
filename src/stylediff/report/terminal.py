"""Short tables for the terminal. Users' text goes in as Text, so that it is never read as markup."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stylediff.base.progress import printable, tell
from stylediff.covering.results import Cover
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.findings.results import Diff, Finding
from stylediff.report import score_sentences, sentences
from stylediff.scoring.results import Scores, TruncationScores
from stylediff.scoring.statistics import Statistics

_SKIPPED_SHOWN = 5


def warn_skipped(*sets: Embedding | Statistics) -> None:
    for side in sets:
        total = len(side) + len(side.skipped)
        list_skipped(side.skipped, f"of {total:,} files in {side.name}")
        if sentences.many_skipped(side):
            tell(f"WARNING: that is {len(side.skipped) / total:.0%} of the set, so the rest may not represent it.")


def list_skipped(skipped: Sequence[Skipped], among: str) -> None:
    if skipped:
        tell(f"Warning: skipped {len(skipped):,} {among}:")
    for entry in skipped[:_SKIPPED_SHOWN]:
        tell(f"  {entry.path}: {entry.reason}")
    if len(skipped) > _SKIPPED_SHOWN:
        tell(f"  ... and {len(skipped) - _SKIPPED_SHOWN:,} more.")


def _table(left: list[str], right: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in left:
        table.add_column(heading, overflow="fold")
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _label(finding: Finding) -> str:
    needs_words = finding.related and (not finding.named or finding.name.startswith("component"))
    remarks = [
        *(["spread"] if finding.shape == "spread" else []),
        *([f"near {finding.related[0]}"] if needs_words else []),
        *([f"goes with {finding.goes_with}"] if finding.goes_with else []),
    ]
    return finding.name + "?" * finding.poor_match + (f" ({', '.join(remarks)})" if remarks else "")


def _open_with(headline: str, sets: dict[str, Embedding | Statistics]) -> Console:
    console = Console(soft_wrap=True)
    for label, side in sets.items():
        size = f"{len(side):,} images" if len(side) else "statistics"
        skipped = f", {len(side.skipped):,} skipped" if side.skipped else ""
        console.print(Text(printable(f"{label}: {side.name} ({size}{skipped})"), "dim"))
    console.print(Text(f"\n{printable(headline)}\n", "bold"))
    return console


def print_scores(scores: Scores) -> None:
    console = _open_with(score_sentences.headline(scores), {"Real": scores.real, "Generated": scores.generated})
    rows = [[row.name, row.value, row.meaning] for row in score_sentences.rows(scores)]
    console.print(_table(["Score", "Value", ""], [], rows), "", soft_wrap=False)
    causes = [
        [
            f"{score_sentences.effect(cause)} {_label(cause.finding)}",
            *map(sentences.percent, (cause.finding.share_a.value, cause.finding.share_b.value, cause.share)),
        ]
        for cause in scores.causes
    ]
    if causes:
        headings = ["Real", "Generated", f"Part of the {scores.features.distance}"]
        console.print(_table(["The generated set"], headings, causes), "", soft_wrap=False)
    for note in [*scores.notes, score_sentences.method(scores)]:
        console.print(Text(printable(note)))


def print_sweep(sweep: TruncationScores) -> None:
    console = _open_with(score_sentences.sweep_headline(sweep), {"Real": sweep.scores[0].real})
    console.print(_table([], *score_sentences.sweep_table(sweep)), "", soft_wrap=False)
    for note in [*score_sentences.sweep_notes(sweep), score_sentences.method(sweep.scores[0])]:
        console.print(Text(printable(note)))


def print_diff(diff: Diff) -> None:
    console = _open_with(sentences.diff_headline(diff), {"A": diff.a, "B": diff.b})
    rows = [
        [
            _label(finding),
            "asked" if finding.asked else finding.kind,
            finding.more_in.upper() if finding.significant or finding.p_value is None else "-",
            sentences.percent(finding.share_a.value),
            sentences.percent(finding.share_b.value),
            f"{finding.distance:.3g}",
            sentences.p_value(finding),
        ]
        for finding in diff.all_reported
    ]
    if rows:
        console.print(_table(["Finding", "Kind", "More in"], ["A", "B", "Distance", "Test"], rows), "", soft_wrap=False)
    if diff.fit and not diff.fit.good:
        console.print(Text(f"Warning: {sentences.POOR_FIT}", "bold"))
    gate = [f"Gate passed: {diff.gate.reason}"] if diff.gate and diff.gate.passed else []
    for note in [*sentences.diff_notes(diff), *gate]:
        console.print(Text(note))


def tell_cover(cover: Cover) -> None:
    """On stderr, because stdout holds the picks."""
    for line in [*cover.notes, sentences.cover_headline(cover)]:
        tell(line)
    rows = [
        [gap.name, f"{gap.picks:,}", *(f"{value:.3f}" for value in vars(gap.distance).values())] for gap in cover.gaps
    ]
    Console(stderr=True).print(_table(["Gap"], ["Picks", "Before", "After", "Random"], rows))
