"""Short tables for the terminal. Users' text goes in as Text, so that it is never read as markup."""

import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stylediff.covering.results import Cover
from stylediff.embedding.embedded import Embedding
from stylediff.findings.results import Diff, Finding
from stylediff.report import sentences

_SKIPPED_SHOWN = 5


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def tell(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def warn_skipped(*sets: Embedding) -> None:
    for side in sets:
        if side.skipped:
            tell(f"Warning: skipped {len(side.skipped):,} of {len(side) + len(side.skipped):,} files in {side.name}:")
        for entry in side.skipped[:_SKIPPED_SHOWN]:
            tell(f"  {entry.path}: {entry.reason}")
        if len(side.skipped) > _SKIPPED_SHOWN:
            tell("  ... the JSON output and the report list them all.")


def _table(left: list[str], right: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in left:
        table.add_column(heading, overflow="fold")
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    return table


def _label(finding: Finding) -> str:
    needs_words = finding.related and (not finding.named or finding.name.startswith("component"))
    remarks = [
        *(["spread"] if finding.shape == "spread" else []),
        *([f"near {finding.related[0]}"] if needs_words else []),
        *([f"goes with {finding.goes_with}"] if finding.goes_with else []),
    ]
    return finding.name + "?" * finding.poor_match + (f" ({', '.join(remarks)})" if remarks else "")


def print_diff(diff: Diff) -> None:
    console = Console(soft_wrap=True)
    for letter, side in zip("AB", (diff.a, diff.b), strict=True):
        console.print(Text(_printable(f"{letter}: {side.name} ({len(side):,} images)"), "dim"))
    console.print(Text(f"\n{_printable(sentences.diff_headline(diff))}\n", "bold"))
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
