"""report."""

from pathlib import Path
from typing import Annotated

from stylediff.api.options import Argument
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike


def report(
    folder: Annotated[PathLike, Argument("DIR", "A folder that compare, select, metrics, sweep or monitor wrote.")],
) -> list[Path]:
    """Draw the pages in a folder again from their saved results, and return their paths.

    It needs neither the images nor the encoder.
    """
    from stylediff.api.monitored import Monitoring
    from stylediff.api.ranked import Ranking
    from stylediff.api.results import Comparison, Metrics, Selection, SplitComparison, Sweep
    from stylediff.report import saving, stored

    out, kinds = Path(folder).expanduser(), (Comparison, SplitComparison, Selection, Metrics, Ranking, Sweep)
    refuse_first((not out.is_dir(), f"{out} is not a folder. Give the one that holds the report."))
    saved = [out / name for name in dict.fromkeys(kind.files[-1] for kind in kinds) if (out / name).exists()]
    results = [*(stored.unpacked(path, kinds) for path in saved), *filter(None, [Monitoring.stored_in(out)])]
    if results:
        return [saving.save(out, result.files[:1], [result.to_html()]) for result in results]
    if (out / Monitoring.files[1]).exists():
        raise StyleDiffError(
            f"{out} has no history to draw its page from. monitor keeps one when it is given a folder."
        )
    if earlier := next((kind.files for kind in kinds if (out / kind.files[1]).exists()), None):
        page = f"Its {earlier[0]} still opens as it is. " if (out / earlier[0]).exists() else ""
        raise StyleDiffError(
            f"{out} has {earlier[1]} but no {earlier[-1]}, which earlier versions did not write, so its page cannot "
            f"be drawn again. {page}For a new page, run the command that wrote it again."
        )
    raise StyleDiffError(f"{out} holds no saved result. Give a folder that stylediff wrote a report into.")
