"""compare, select, embed and demo."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import stylediff
from stylediff.base.errors import StyleDiffError
from stylediff.base.progress import tell
from stylediff.cli.options import (
    DEFAULT_REPORT,
    SOURCES,
    Detail,
    Json,
    Model,
    NpzFile,
    Sample,
    Scheduler,
    SpaceName,
    Threads,
    TimeLimit,
)

Pca = Annotated[bool, Option("--pca", help="Use the principal components as axes.")]
NoNormalize = Annotated[bool, Option("--no-normalize", help="Do not divide an axis's distance by its variance.")]
GroupBy = Annotated[
    str | None,
    Option(
        metavar="G", help="Count related images once: 'folder' or a CSV column. 'none' counts even near-duplicates."
    ),
]


def compare(
    a: Annotated[str, Argument(metavar="A", help=f"The first set: {SOURCES}")],
    b: Annotated[str, Argument(metavar="B", help="The second set.")],
    top: Annotated[int, Option(metavar="K", help="Show at most K findings.")] = 8,
    ask: Annotated[list[str] | None, Option(metavar="PHRASE", help="Also report on this phrase. Repeatable.")] = None,
    only_asked: Annotated[bool, Option("--only-asked", help="Test and gate the asked phrases alone.")] = False,
    fail_above: Annotated[
        float | None,
        Option(metavar="DISTANCE", help="Exit with 1 if a finding is past this, or the sets are too small to tell."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help=f"Where to write the report. Default: {DEFAULT_REPORT}, unless --json.")
    ] = None,
    json: Json = False,
    group_by: GroupBy = None,
    sample: Sample = None,
    time_limit: TimeLimit = None,
    rank: Annotated[str, Option(metavar="R", help="'paper' gives the plain top K by distance, untested.")] = "distinct",
    pca: Pca = False,
    no_normalize: NoNormalize = False,
    space: SpaceName = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Say which attributes differ between two sets, and show them."""
    from stylediff.report import data, terminal

    out = out or (None if json else DEFAULT_REPORT)
    result = stylediff.compare(
        a,
        b,
        space=space,
        top=top,
        ask=ask or (),
        only_asked=only_asked,
        pca=pca,
        normalize=not no_normalize,
        group_by=group_by,
        rank=rank,
        sample=sample,
        fail_above=fail_above,
        out=out,
        detail=detail,
        model=model,
        threads=threads,
        time_limit=time_limit,
        scheduler=scheduler,
    )
    terminal.warn_skipped(result.a, result.b)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        terminal.print_diff(result)
    if out:
        tell(f"Report: {out / 'report.html'}")
    if result.gate and not result.gate.passed:
        tell(f"Gate failed: {result.gate.reason}")
        raise typer.Exit(1)


def select(
    dev: Annotated[str, Argument(metavar="DEV", help=f"The set that you have: {SOURCES}")],
    real: Annotated[str, Argument(metavar="REAL", help="The set to pick from.")],
    k: Annotated[int, Option("-k", metavar="N", help="How many images to pick.")],
    finding: Annotated[str | None, Option(metavar="NAME", help="Pick for this finding or phrase only.")] = None,
    method: Annotated[
        str, Option(metavar="M", help="auto, endpoint, pwc, lof, kcenter, fid-greedy or random.")
    ] = "auto",
    copy_to: Annotated[Path | None, Option(metavar="DIR", help="Copy the picks here. Overwrites nothing.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a report, JSON and CSV here.")] = None,
    json: Json = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    group_by: GroupBy = None,
    sample: Sample = None,
    time_limit: TimeLimit = None,
    pca: Pca = False,
    no_normalize: NoNormalize = False,
    space: SpaceName = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Pick the real images that the development set lacks. Prints one path a line, best first."""
    from stylediff.report import data, terminal

    if json and csv:
        raise StyleDiffError("Choose one of --json and --csv. --out writes both.")
    result = stylediff.select(
        dev,
        real,
        k,
        method=method,
        finding=finding,
        space=space,
        pca=pca,
        normalize=not no_normalize,
        group_by=group_by,
        sample=sample,
        copy_to=copy_to,
        out=out,
        detail=detail,
        model=model,
        threads=threads,
        time_limit=time_limit,
        scheduler=scheduler,
    )
    terminal.warn_skipped(result.dev, result.real)
    print(data.as_json(result.to_dict()) if json else result.to_csv().rstrip() if csv else "\n".join(result.paths))
    if not json and not csv and any("\n" in path or "\r" in path for path in result.paths):
        tell("Warning: a picked file's name holds a line break. Use --json or --csv to read the picks safely.")
    terminal.tell_cover(result)
    if out:
        tell(f"Report: {out / 'selection.html'}")


def embed(
    source: Annotated[str, Argument(metavar="SOURCE", help=f"The set: {SOURCES}")],
    out: NpzFile,
    sample: Sample = None,
    time_limit: TimeLimit = None,
    space: SpaceName = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Store a set as vectors, for compare and select."""
    from stylediff.report import terminal

    result = stylediff.embed(
        source,
        space=space,
        sample=sample,
        out=out,
        detail=detail,
        model=model,
        threads=threads,
        time_limit=time_limit,
        scheduler=scheduler,
    )
    terminal.warn_skipped(result)
    print(f"Wrote {len(result):,} vectors of width {result.vectors.shape[1]} to {out}")


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the images and report.")] = Path("stylediff-demo"),
    model: Model = None,
) -> None:
    """Render two sets of street scenes, and find what was planted."""
    from stylediff.api.demo import PLANTED, write_demo_sets

    planted = " and ".join(f"{factor} in {a:.0%} of A and {b:.0%} of B" for factor, (a, b) in PLANTED.items())
    tell(f"Planting {planted}.")
    development, field = write_demo_sets(out)
    compare(str(development), str(field), out=out, model=model)
