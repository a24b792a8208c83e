"""Short tables for the terminal. Users' text goes in as Text, so that it is never read as markup."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stylediff.base.progress import printable, tell
from stylediff.embedding.embedded import CountedSet, Skipped
from stylediff.report import sentences, slice_sentences
from stylediff.tasks.compare.results import Diff, Finding, Measure
from stylediff.tasks.select.results import Cover

_SKIPPED_SHOWN = 5


def warn_skipped(*sets: CountedSet) -> None:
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


def table_of(left: list[str], right: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in left:
        table.add_column(heading, overflow="fold")
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def label_of(finding: Finding) -> str:
    needs_words = finding.related and (not finding.named or finding.name.startswith("component"))
    remarks = [
        *([f"within {finding.stratum}"] if finding.within is not None else []),
        *([f"at the {finding.place}"] if finding.place else []),
        *(["mix"] if finding.mix else []),
        *(["look"] if finding.look else []),
        *([finding.shape] if finding.shape in {"spread", "degree"} else []),
        *([f"with {finding.related[0]}"] if needs_words else []),
        *([f"also {', '.join(finding.related)}"] if finding.mix and finding.related else []),
        *([f"goes with {finding.goes_with}"] if finding.goes_with else []),
    ]
    return slice_sentences.label(finding) + (f" ({', '.join(remarks)})" if remarks else "")


def sizes_of(finding: Finding) -> tuple[str, str]:
    """For A and for B."""
    return finding.typical or (sentences.share_text(finding.share_a), sentences.share_text(finding.share_b))


def open_with(headline: str, sets: dict[str, CountedSet]) -> Console:
    console = Console(soft_wrap=True)
    for label, side in sets.items():
        size = f"{len(side):,} images" if len(side) else "statistics"
        skipped = f", {len(side.skipped):,} skipped" if side.skipped else ""
        console.print(Text(printable(f"{label}: {side.name} ({size}{skipped})"), "dim"))
    console.print(Text(f"\n{printable(headline)}\n", "bold"))
    return console


def print_diff(diff: Diff) -> None:
    console = open_with(sentences.diff_headline(diff), {"A": diff.a, "B": diff.b})
    print_findings(diff, console)
    if diff.gate and diff.gate.passed:
        console.print(Text(printable(f"Gate passed: {diff.gate.reason}")))


def print_findings(diff: Diff, console: Console) -> None:
    if diff.all_reported:
        console.print(_slices_table(diff, diff.measure) if diff.measure else _findings_table(diff), "", soft_wrap=False)
    for warning in sentences.diff_warnings(diff):
        console.print(Text(printable(f"Warning: {warning}"), "bold"))
    measured = [
        f"With {sentences.quoted([finding.name])}, A and B differ in {sentences.measurements(finding)}."
        for finding in diff.findings
        if finding.look and finding.measured
    ]
    for note in [*measured, *slice_sentences.legend(diff), *sentences.diff_notes(diff)]:
        console.print(Text(printable(note)))


def _findings_table(diff: Diff) -> Table:
    rows = [
        [
            label_of(finding),
            "asked" if finding.asked else finding.kind,
            finding.more_in.upper() if finding.significant or finding.p_value is None else "-",
            *sizes_of(finding),
            f"{finding.distance:.3g}",
            sentences.p_value(finding),
        ]
        for finding in diff.all_reported
    ]
    return table_of(["Finding", "Kind", "More in"], ["A", "B", "Distance", "Test"], rows)


def _slices_table(diff: Diff, measure: Measure) -> Table:
    headings = slice_sentences.headings(measure)
    rows = [
        [
            label_of(finding),
            "asked" if finding.asked else finding.kind,
            *(slice_sentences.figures(finding.slice) if finding.slice else "-" * len(headings)),
            sentences.p_value(finding),
        ]
        for finding in diff.all_reported
    ]
    return table_of(["Slice", "Kind"], [*headings, "Test"], rows)


def tell_cover(cover: Cover) -> None:
    """On stderr, because stdout holds the picks."""
    for line in [*cover.notes, sentences.cover_headline(cover)]:
        tell(line)
    rows = [
        [gap.name, f"{gap.picks:,}", *(f"{value:.3f}" for value in vars(gap.distance).values())] for gap in cover.gaps
    ]
    Console(stderr=True).print(table_of(["Gap"], ["Picks", "Distance now", "With the picks", "With random ones"], rows))
