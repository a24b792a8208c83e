"""The report of several parts of one source, each against the rest."""

from dataclasses import asdict
from typing import Any

from rich.text import Text

from stylediff.base.progress import printable
from stylediff.report import data, html, pages, sentences, terminal
from stylediff.report.album import Thumbnails
from stylediff.report.explorer import explorer_of
from stylediff.report.ledger import Ledger
from stylediff.report.words import percent, quoted
from stylediff.tasks.compare.results import Diff, Finding
from stylediff.tasks.split.results import Overlap, Parts

_FINDINGS_DETAILED = 36
_SAMPLE_SHOWN, _OVERLAPS_PICTURED = 6, 3


def names(value: str) -> tuple[str, str]:
    return "the rest", quoted([value])


def is_provisional(result: Parts) -> bool:
    return any(part.provisional for part in result.parts.values())


def headline(result: Parts) -> str:
    return "Provisional: " * is_provisional(result) + _answer(result)


def _answer(result: Parts) -> str:
    if heavy := [each for each in result.overlaps if len(each.pairs) >= sentences.HEAVY_OVERLAP * each.of]:
        return f"The parts overlap. {overlap_sentence(max(heavy, key=lambda each: len(each.pairs) / each.of))}"
    if leading := {value: part.findings[0] for value, part in result.parts.items() if part.findings}:
        # What one part has, the others lack; the first says more.
        value = max(leading, key=lambda value: (leading[value].more_in == "b", leading[value].distance))
        return sentences.claim(leading[value], names(value))
    if result.verdict == "inconclusive":
        few = quoted(value for value, part in result.parts.items() if part.verdict == "inconclusive")
        return f"Inconclusive: too few independent images for {few}."
    return f"No difference found between the {len(result.parts)} values of {quoted([result.column])}."


def overlap_sentence(overlap: Overlap) -> str:
    count, (a, b) = len(overlap.pairs), (quoted([value]) for value in (overlap.a, overlap.b))
    share, verb = percent(count / overlap.of), "is" if count == 1 else "are"
    return f"{count:,} of the {overlap.of:,} images of {b} ({share}) {verb} also in {a}, or nearly so."


def notes(result: Parts) -> list[str]:
    return [*(list(map(overlap_sentence, result.overlaps)) or ["No image is in two parts."]), *result.notes]


def part_summary(value: str, part: Diff) -> str:
    return sentences.claim(part.findings[0], names(value)) if part.findings else sentences.nothing_found(part)


def parts_data(result: Parts) -> dict[str, Any]:
    def told(value: str, finding: Finding) -> dict[str, Any]:
        return {"part": value, **data.finding_data(finding), "sentence": sentences.claim(finding, names(value))}

    return {
        **data.HEADER,
        "verdict": result.verdict,
        "summary": headline(result),
        "source": data.set_data(result.source),
        "split_by": result.column,
        "findings": [told(value, finding) for value, part in result.parts.items() for finding in part.findings],
        "overlaps": [
            {"a": each.a, "b": each.b, "images": len(each.pairs), "in_both": [{"a": a, "b": b} for a, b in each.pairs]}
            for each in result.overlaps
        ],
        "notes": notes(result),
        "provisional": is_provisional(result),
        "gate": result.gate and {**asdict(result.gate), "passed": result.gate.passed},
        "parts": [{"value": value, **data.diff_data(part)} for value, part in result.parts.items()],
    }


def parts_page(result: Parts) -> str:
    each = max(1, _FINDINGS_DETAILED // len(result.parts))
    shown = {value: part.all_reported[:each] for value, part in result.parts.items()}
    samples, urls = {}, Thumbnails()
    for value, part in result.parts.items():
        samples[value], sampled = pages.random_sample(part, _SAMPLE_SHOWN)
        urls |= sampled | html.example_thumbnails(part, shown[value])
    for overlap in result.overlaps[:_OVERLAPS_PICTURED]:
        urls |= pages.pair_thumbnails(result.parts[overlap.a].b, result.parts[overlap.b].b, overlap.pairs)
    anchors = [f"part-{part + 1}-finding-{number + 1}" for part in range(len(shown)) for number in range(each)]
    blank = [path for part in result.parts.values() for path in data.blank_files(part).get("b", ())]
    said = {"headline": headline(result), "notes": notes(result), "summary": part_summary, "names": names}
    values = {"result": result, "sides": {}, "shown": shown, "samples": samples, "thumbnails": urls, "blank": blank}
    explorer = explorer_of(Ledger.of_parts(result), anchors, urls)
    return html.render("split.html", said=said, overlap=overlap_sentence, explorer=explorer, **values)


def print_parts(result: Parts) -> None:
    console = terminal.open_with(headline(result), {"Source": result.source})
    for value, part in result.parts.items():
        console.print(
            Text(printable(f"{result.column} = {value} ({len(part.b):,} images) as B, the rest as A"), "bold")
        )
        if not part.findings:
            console.print(Text(sentences.nothing_found(part)))
        terminal.print_findings(part, console)
        console.print()
    gate = [f"Gate passed: {result.gate.reason}"] if result.gate and result.gate.passed else []
    for note in [*notes(result), *gate]:
        console.print(Text(printable(note)))
