"""metrics, statistics and sweep."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stylediff
from stylediff.base.errors import StyleDiffError
from stylediff.base.progress import tell
from stylediff.cli.options import (
    DEFAULT_REPORT,
    SOURCES,
    Json,
    Model,
    NpzFile,
    Sample,
    Scheduler,
    Seed,
    StyleModel,
    Threads,
    TimeLimit,
)

Real = Annotated[str, Argument(metavar="REAL", help=f"The real set: {SOURCES} Or a statistics .npz.")]
Features = Annotated[
    str | None,
    Option(metavar="F", help="inception (the default), dinov2:small|base|large, siglip (needs no torch) or hf:MODEL."),
]
Weights = Annotated[
    Path | None, Option(metavar="FILE", help="Inception's .pth, or a DINOv2 or SigLIP folder, instead of a download.")
]
Layer = Annotated[int | None, Option(metavar="L", help="Inception's layer: 64, 192, 768 or 2048 (the default).")]
Resize = Annotated[
    str | None,
    Option(metavar="R", help="Resize for Inception as pytorch-fid (the default), torch-fidelity or clean-fid."),
]
Neighbours = Annotated[int, Option("-k", metavar="K", help="The neighbour that sets each ball's radius.")]
Report = Annotated[
    Path | None,
    Option(metavar="DIR", help=f"Where to write the report. Default: {DEFAULT_REPORT}, unless --json or --only."),
]


def metrics(
    real: Real,
    generated: Annotated[str, Argument(metavar="GENERATED", help="The generated set.")],
    features: Features = None,
    weights: Weights = None,
    layer: Layer = None,
    resize: Resize = None,
    k: Neighbours = 5,
    only: Annotated[str | None, Option(metavar="LIST", help="Some of: fid,noise,kid,is,prdc.")] = None,
    explain: Annotated[
        bool | None, Option("--explain/--no-explain", help="Name the differences. Default: when a report is written.")
    ] = None,
    out: Report = None,
    json: Json = False,
    sample: Sample = None,
    time_limit: TimeLimit = None,
    model: Model = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Score generated images against real ones: FID and its family, and why."""
    from stylediff.report import data, score_terminal, terminal

    out = out or (None if json or only else DEFAULT_REPORT)
    result = stylediff.metrics(
        real,
        generated,
        features=features,
        weights=weights,
        layer=layer,
        resize=resize,
        k=k,
        only=only,
        explain=explain,
        sample=sample,
        out=out,
        model=model,
        threads=threads,
        time_limit=time_limit,
        scheduler=scheduler,
    )
    terminal.warn_skipped(result.real, result.generated)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        score_terminal.print_scores(result)
    if out:
        tell(f"Report: {out / result.files[0]}")


def statistics(
    source: Annotated[str, Argument(metavar="SOURCE", help=f"The set: {SOURCES}")],
    out: NpzFile,
    features: Features = None,
    weights: Weights = None,
    layer: Layer = None,
    resize: Resize = None,
    sample: Sample = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Store a set's mean and covariance, for metrics, pytorch-fid or clean-fid."""
    from stylediff.report import terminal

    result = stylediff.statistics(
        source,
        features=features,
        weights=weights,
        layer=layer,
        resize=resize,
        sample=sample,
        out=out,
        threads=threads,
        scheduler=scheduler,
    )
    terminal.warn_skipped(result)
    print(f"Wrote the statistics of {len(result):,} images, {len(result.mean):,} features wide, to {out}")


def sweep(
    real: Annotated[str, Argument(metavar="REAL", help=f"The real set: {SOURCES}")],
    model: StyleModel,
    psi: Annotated[str, Option(metavar="LIST", help="The truncations to try.")] = "0.2,0.4,0.6,0.8,1",
    n: Annotated[
        int | None, Option("-n", metavar="N", help="Samples at each. Default: as many as are real, up to 2,000.")
    ] = None,
    features: Features = None,
    weights: Weights = None,
    layer: Layer = None,
    resize: Resize = None,
    k: Neighbours = 5,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report.")] = DEFAULT_REPORT,
    json: Json = False,
    sample: Sample = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Plot a StyleGAN model's fidelity against its diversity, over truncation."""
    from stylediff.report import data, score_terminal, terminal

    try:
        levels = [float(level) for level in psi.split(",")]
    except ValueError:
        raise StyleDiffError(f"--psi needs numbers, such as 0.5,0.7,1, not '{psi}'.") from None
    result = stylediff.sweep(
        real,
        model,
        psi=levels,
        n=n,
        features=features,
        weights=weights,
        layer=layer,
        resize=resize,
        k=k,
        sample=sample,
        seed=seed,
        out=out,
        threads=threads,
    )
    terminal.warn_skipped(result.scores[0].real)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        score_terminal.print_sweep(result)
    tell(f"Report: {out / result.files[0]}")
