"""compare, select, embed and demo."""

from pathlib import Path
from typing import Annotated

import stylediff
from stylediff.api.options import Option, SiglipWeights, switch
from stylediff.base.errors import StyleDiffError
from stylediff.base.progress import tell
from stylediff.cli.commands import DEFAULT_REPORT, Json, Keywords
from stylediff.cli.status import GATE_FAILED, GATE_INCONCLUSIVE, GateExit
from stylediff.cli.streams import print_paths


def compare(
    keywords: Keywords,
    out: Annotated[
        Path | None, Option("DIR", f"Where to write the report. Default: {DEFAULT_REPORT}, unless --json.")
    ] = None,
    json: Json = False,
) -> None:
    """Say which attributes differ between two sets, or go with a column of one, and show them."""
    from stylediff.report import data, split_report, terminal

    out = out or (None if json else DEFAULT_REPORT)
    result: stylediff.Comparison | stylediff.SplitComparison = stylediff.compare(**keywords, out=out)
    terminal.warn_skipped(*([result.source] if isinstance(result, stylediff.SplitComparison) else [result.a, result.b]))
    if json:
        print(data.as_json(result.to_dict()))
    elif isinstance(result, stylediff.SplitComparison):
        split_report.print_parts(result)
    else:
        terminal.print_diff(result)
    if out:
        tell(f"Report: {out / result.files[0]}")
    if result.gate and not result.gate.passed:
        tell(f"Gate {result.gate.status}: {result.gate.reason}")
        raise GateExit(GATE_FAILED if result.gate.status == "failed" else GATE_INCONCLUSIVE)


def select(keywords: Keywords, json: Json = False, csv: Annotated[bool, switch("Print CSV.")] = False) -> None:
    """Pick the real images that the development set lacks. Prints one path a line, best first."""
    from stylediff.report import data, terminal

    if json and csv:
        raise StyleDiffError("Choose one of --json and --csv. --out writes both.")
    result = stylediff.select(**keywords)
    terminal.warn_skipped(result.dev, result.real)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        print_paths(result.to_csv().rstrip() if csv else "\n".join(result.paths))
    if not json and not csv and any("\n" in path or "\r" in path for path in result.paths):
        tell("Warning: a picked file's name holds a line break. Use --json or --csv to read the picks safely.")
    terminal.tell_cover(result)
    if keywords["out"]:
        tell(f"Report: {keywords['out'] / result.files[0]}")


def embed(keywords: Keywords) -> None:
    """Store a set as vectors, for compare and select."""
    from stylediff.report import terminal

    result = stylediff.embed(**keywords)
    terminal.warn_skipped(result)
    print(f"Wrote {len(result):,} vectors of width {result.vectors.shape[1]} to {keywords['out']}")


def demo(
    out: Annotated[Path, Option("DIR", "Where to write the images and report.")] = Path("stylediff-demo"),
    model: SiglipWeights = None,
) -> None:
    """Render two sets of street scenes, and find what was planted."""
    from stylediff.api.demo import PLANTED, write_demo_sets

    planted = " and ".join(f"{factor} in {a:.0%} of A and {b:.0%} of B" for factor, (a, b) in PLANTED.items())
    tell(f"Planting {planted}.")
    development, field = write_demo_sets(out)
    compare({"a": development, "b": field, "model": model}, out)
