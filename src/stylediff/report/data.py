"""Results as JSON and CSV. docs/formats.md describes them."""

import csv
import io
import json
from dataclasses import asdict, fields
from typing import Any

from stylediff.data.storage import absolute
from stylediff.embedding.embedded import CountedSet, Embedding
from stylediff.report import sentences
from stylediff.tasks.compare.results import Diff, Finding, ImageSet
from stylediff.tasks.select.results import Cover

HEADER = {"generator": "stylediff", "schema": 2}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_json(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=2, allow_nan=False)


def diff_data(diff: Diff) -> dict[str, Any]:
    sides = zip("ab", (diff.a, diff.b), diff.evidence.searched, diff.independent, strict=True)
    return {
        **HEADER,
        "provisional": diff.provisional,
        "verdict": diff.verdict,
        "summary": sentences.diff_headline(diff),
        **{key: {**set_data(side), "searched": searched, "independent": units} for key, side, searched, units in sides},
        "findings": list(map(finding_data, diff.findings)),
        "asked": list(map(finding_data, diff.asked)),
        "not_shown": diff.not_shown,
        "explained": diff.explained,
        "detectable": asdict(diff.sensitivity),
        "grouped_by": list(diff.evidence.grouped_by),
        "ignored": list(diff.ignored),
        "notes": [*sentences.diff_warnings(diff), *sentences.diff_notes(diff)],
        "in_both": [{"a": in_a, "b": in_b} for in_a, in_b in diff.in_both],
        "blank": blank_files(diff),
        "gate": diff.gate and {**asdict(diff.gate), "passed": diff.gate.passed},
        "fit": diff.fit and {"error": diff.fit.error, "good": diff.fit.good},
        "objects": diff.objects and json.loads(json.dumps(asdict(diff.objects))),
        "encoder": diff.a.encoder and diff.a.encoder.key,
        "measure": diff.measure and asdict(diff.measure),
        "held": diff.held,
        "rank": diff.rank,
        "normalize": diff.normalize,
    }


def blank_files(diff: Diff) -> dict[str, list[str]]:
    sides = zip("ab", (diff.a, diff.b), diff.blank, strict=False)
    return {key: list(map(side.table.name_of, flags.nonzero()[0].tolist())) for key, side, flags in sides}


def cover_data(cover: Cover) -> dict[str, Any]:
    return {
        **HEADER,
        "method": cover.method,
        "verdict": cover.verdict,
        "summary": sentences.cover_headline(cover),
        "notes": list(cover.notes),
        "dev": set_data(cover.dev),
        "real": set_data(cover.real),
        "distance": asdict(cover.distance),
        "coverage": {name: list(values) for name, values in vars(cover.coverage).items()},
        "gaps": [{"name": gap.name, "picks": gap.picks, "distance": asdict(gap.distance)} for gap in cover.gaps],
        "picks": [{"path": pick.path, "gap": pick.gap, "index": pick.index} for pick in cover.picks],
    }


def picks_table(cover: Cover, absolute_paths: bool = False) -> str:
    """With `absolute_paths`, the table is a source wherever it is saved."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["file", "gap", "index"])
    for pick in cover.picks:
        has_file = cover.real.table.file_of(pick.row) is not None
        path = absolute(pick.path) if absolute_paths and has_file else pick.path
        # A spreadsheet would run these as formulas. Behind "./" a path is text and still opens.
        path = f"./{path}" if path.startswith(_FORMULA_STARTS) else path
        table.writerow([path, as_text(pick.gap), pick.index])
    return text.getvalue()


def as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def set_data(side: CountedSet) -> dict[str, Any]:
    sizes = {"images": len(side) or None, "sampled_from": side.sampled_from}
    set_aside = dict(side.table.set_aside) if isinstance(side, ImageSet | Embedding) else {}
    return {"source": side.name, **sizes, "skipped": list(map(asdict, side.skipped)), "set_aside": set_aside}


def finding_data(finding: Finding) -> dict[str, Any]:
    plain = {item.name: getattr(finding, item.name) for item in fields(finding) if item.repr}
    rows = vars(finding.examples).items()
    return {
        **{name: list(value) if isinstance(value, tuple) else value for name, value in plain.items()},
        "slice": finding.slice and {name: value for name, value in asdict(finding.slice).items() if name != "measure"},
        "share_a": asdict(finding.share_a) if finding.share_a else None,
        "share_b": asdict(finding.share_b) if finding.share_b else None,
        "threshold": finding.profile.above if finding.share_a else None,
        "measured": list(map(asdict, finding.measured)),
        "sentence": sentences.claim(finding),
        "examples": {row: [example.path for example in examples] for row, examples in rows},
        "boxes": {row: [example.box and list(example.box) for example in examples] for row, examples in rows},
    }
