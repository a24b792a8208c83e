"""metrics, statistics and sweep."""

from pathlib import Path
from typing import Annotated

import stylediff
from stylediff.api.options import Option
from stylediff.base.progress import tell
from stylediff.cli.commands import DEFAULT_REPORT, Json, Keywords


def metrics(
    keywords: Keywords,
    out: Annotated[
        Path | None, Option("DIR", f"Where to write the report. Default: {DEFAULT_REPORT}, unless --json or --only.")
    ] = None,
    json: Json = False,
) -> None:
    """Score generated images against real ones: FID and its family, and why. Ranks several generated sets."""
    from stylediff.api.ranked import Ranking
    from stylediff.api.results import Metrics
    from stylediff.report import data, score_terminal, terminal

    out = out or (None if json or keywords["only"] else DEFAULT_REPORT)
    sets = keywords.pop("real"), keywords.pop("generated"), *keywords.pop("more")
    result: Metrics | Ranking = stylediff.metrics(*sets, **keywords, out=out)
    scores = result.scores if isinstance(result, Ranking) else [result]
    terminal.warn_skipped(scores[0].real, *(each.generated for each in scores))
    if json:
        print(data.as_json(result.to_dict()))
    elif isinstance(result, Ranking):
        score_terminal.print_ranking(result)
    else:
        score_terminal.print_scores(result)
    if out:
        tell(f"Report: {out / result.files[0]}")


def statistics(keywords: Keywords) -> None:
    """Store a set's mean and covariance, for metrics, pytorch-fid or clean-fid."""
    from stylediff.report import terminal

    result = stylediff.statistics(**keywords)
    terminal.warn_skipped(result)
    print(f"Wrote the statistics of {len(result):,} images, {len(result.mean):,} features wide, to {keywords['out']}")


def sweep(
    keywords: Keywords,
    out: Annotated[Path, Option("DIR", "Where to write the report.")] = DEFAULT_REPORT,
    json: Json = False,
) -> None:
    """Plot a StyleGAN model's fidelity against its diversity, over truncation."""
    from stylediff.report import data, score_terminal, terminal

    result = stylediff.sweep(**keywords, out=out)
    terminal.warn_skipped(result.scores[0].real)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        score_terminal.print_sweep(result)
    tell(f"Report: {out / result.files[0]}")
