"""The command: parses arguments, calls the API, prints. Imports are late so that --help is quick."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import stylediff
from stylediff.base.errors import StyleDiffError

app = typer.Typer(
    help="diff for image datasets: says in words which attributes differ, and picks the images that close the gap.",
    epilog="Exit status: 0 done, 1 the gate failed, 2 bad input or set-up.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
cache_app = typer.Typer(help="Show or empty the cache. STYLEDIFF_CACHE moves it.", no_args_is_help=True)
app.add_typer(cache_app, name="cache")

_SOURCES = "a folder, a list of paths, a CSV with a 'file' column, a file from embed, or an .npy matrix."
DEFAULT_REPORT = Path("stylediff-report")

Space = Annotated[str | None, Option(metavar="S", help="'words' (the default), 'stylegan:MODEL' or 'hf:ID_OR_FOLDER'.")]
Detail = Annotated[
    str | None, Option(metavar="D", help="'fast' (160 px, the default) or 'full' (224 px, half as quick).")
]
Model = Annotated[Path | None, Option(metavar="DIR", help="A folder with the SigLIP model, instead of the Hub's copy.")]
Sample = Annotated[int | None, Option(metavar="N", help="Use at most N random images of each set.")]
Threads = Annotated[int | None, Option(metavar="N", help="Images to embed at once. Default: one per core.")]
Pca = Annotated[bool, Option("--pca", help="Use the principal components as axes.")]
NoNormalize = Annotated[bool, Option("--no-normalize", help="Do not divide an axis's distance by its variance.")]
GroupBy = Annotated[
    str | None,
    Option(
        metavar="G", help="Count related images once: 'folder' or a CSV column. 'none' counts even near-duplicates."
    ),
]
StyleModel = Annotated[Path, Argument(metavar="MODEL", help="A ReStyle or rosinality .pt, an NVIDIA .pkl, or our own.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@app.command()
def compare(
    a: Annotated[str, Argument(metavar="A", help=f"The first set: {_SOURCES}")],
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
    rank: Annotated[str, Option(metavar="R", help="'paper' gives the plain top K by distance, untested.")] = "distinct",
    pca: Pca = False,
    no_normalize: NoNormalize = False,
    space: Space = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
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
    )
    terminal.warn_skipped(result.a, result.b)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        terminal.print_diff(result)
    if out:
        terminal.tell(f"Report: {out / 'report.html'}")
    if result.gate and not result.gate.passed:
        terminal.tell(f"Gate failed: {result.gate.reason}")
        raise typer.Exit(1)


@app.command()
def select(
    dev: Annotated[str, Argument(metavar="DEV", help=f"The set that you have: {_SOURCES}")],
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
    pca: Pca = False,
    no_normalize: NoNormalize = False,
    space: Space = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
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
    )
    terminal.warn_skipped(result.dev, result.real)
    print(data.as_json(result.to_dict()) if json else result.to_csv().rstrip() if csv else "\n".join(result.paths))
    terminal.tell_cover(result)
    if out:
        terminal.tell(f"Report: {out / 'selection.html'}")


@app.command()
def embed(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A folder, a list of paths, or a CSV with a 'file' column.")
    ],
    out: Annotated[Path, Option("-o", "--out", metavar="FILE.npz", help="The file to write.")],
    sample: Sample = None,
    space: Space = None,
    detail: Detail = None,
    model: Model = None,
    threads: Threads = None,
) -> None:
    """Store a set as vectors, for compare and select."""
    from stylediff.report import terminal

    result = stylediff.embed(source, space=space, sample=sample, out=out, detail=detail, model=model, threads=threads)
    terminal.warn_skipped(result)
    print(f"Wrote {len(result):,} vectors of width {result.vectors.shape[1]} to {out}")


@app.command()
def generate(
    model: StyleModel,
    n: Annotated[int, Option("-n", metavar="N", help="How many images.")],
    out: Annotated[Path, Option("-o", "--out", metavar="DIR", help="Where to write them.")],
    truncation: Annotated[float, Option(metavar="PSI", help="Below 1, pulls w toward its mean.")] = 1.0,
    z_limit: Annotated[float | None, Option(metavar="T", help="Keep each entry of z between -T and T.")] = None,
    seed: Annotated[int, Option(metavar="S", help="Different seeds give different sets.")] = 0,
) -> None:
    """Draw samples from a StyleGAN2 generator."""
    stylediff.generate(model, n, out, truncation=truncation, z_limit=z_limit, seed=seed)
    print(f"Wrote {n:,} images to {out}")


@app.command()
def convert(
    model: StyleModel,
    out: Annotated[Path, Option("-o", "--out", metavar="FILE.safetensors", help="The file to write.")],
) -> None:
    """Store a StyleGAN2 or ReStyle checkpoint as safetensors."""
    stylediff.convert(model, out)
    print(f"Wrote {out}")


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the images and report.")] = Path("stylediff-demo"),
    model: Model = None,
) -> None:
    """Render two sets of street scenes, and find what was planted."""
    from stylediff.demo import PLANTED, write_demo_sets
    from stylediff.report import terminal

    planted = " and ".join(f"{factor} in {a:.0%} of A and {b:.0%} of B" for factor, (a, b) in PLANTED.items())
    terminal.tell(f"Planting {planted}.")
    development, field = write_demo_sets(out)
    compare(str(development), str(field), out=out, model=model)


@cache_app.command()
def info() -> None:
    """Show where the cache is and what it holds."""
    from stylediff.embedding.cache import cache_info

    contents = cache_info()
    print(f"{contents.folder}\n{contents.size_in_bytes / 1e6:,.1f} MB")
    for encoder, count in contents.vectors_by_encoder.items():
        print(f"{count:,} vectors from {encoder}")


@cache_app.command()
def clear() -> None:
    """Delete the cached vectors and converted models."""
    from stylediff.embedding.cache import clear_cache

    clear_cache()
    print("The cache is empty.")


def main() -> None:
    # A file's name need not be valid in the terminal's encoding; printed as it is, it still opens.
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app(prog_name="stylediff")
    except (StyleDiffError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        print(f"stylediff: {cause}", file=sys.stderr)
        sys.exit(2)
