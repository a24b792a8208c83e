"""monitor."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import (
    SOURCES,
    Argument,
    DetailName,
    FrameRate,
    Option,
    Scheduler,
    SiglipWeights,
    SpaceName,
    Threads,
)
from stylediff.api.spaces import space_of
from stylediff.base.errors import refuse_first
from stylediff.base.files import PathLike
from stylediff.base.options import option

if TYPE_CHECKING:
    from stylediff.api.monitored import Monitoring
    from stylediff.embedding.load import Source


def monitor(
    *sources: Annotated[
        "Source", Argument("SOURCE...", f"A reference and then batches in order, or one source to cut: {SOURCES}")
    ],
    every: Annotated[
        str | None, Option("PERIOD", "Cut the source by hour, day, week, month, or a length such as 30s or 10min.")
    ] = None,
    baseline: Annotated[
        int | None, Option("N", "The first N batches are ordinary. When cutting by time: 7 days, 4 weeks or 3 months.")
    ] = None,
    ignore: Annotated[
        str | Sequence[str], Option("NAME", "Raise no alarm for this known change. Repeatable.", repeatable=True)
    ] = (),
    space: SpaceName = None,
    fps: FrameRate = None,
    out: PathLike | None = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> "Monitoring":
    """Say when a stream of images changed, and how.

    Give a reference and then batches in order, or one source with `every`. With `out`, that folder keeps the report and
    the history, and a later call embeds and judges only what is new.
    """
    from stylediff.api.monitored import Monitoring
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.spec import parse_spec
    from stylediff.report import monitor_page, saving
    from stylediff.tasks.monitor.embedder import Embedder
    from stylediff.tasks.monitor.history import History
    from stylediff.tasks.monitor.intake import take_batches, take_periods
    from stylediff.tasks.monitor.stream import Stream
    from stylediff.tasks.monitor.times import seconds_in
    from stylediff.tasks.monitor.watches import judge

    cutting, least = option("every", "day"), int(every is not None)
    refuse_first(
        (every is None and len(sources) < 2, f"Give a reference and at least one batch, or one source with {cutting}."),
        (every is not None and len(sources) != 1, f"{option('every')} cuts one source, not {len(sources)}."),
        (baseline is not None and baseline < least, f"{option('baseline')} must be {least} or more, not {baseline}."),
    )
    if every is not None:
        seconds_in(every)
    spec, options = parse_spec(space, weights=model, detail=detail), EmbedOptions(threads=threads, scheduler=scheduler)
    saving.require_ours(out, Monitoring.files)
    with History.open(None if out is None else Path(out).expanduser()) as history:
        form = option("every", history.every) if history.every else "a reference and batches"
        advice = f"Go on in that way, or give another folder as {option('out')}."
        refuse_first((bool(history.batches) and history.every != every, f"{out} has a history of {form}. {advice}"))
        history.every, history.ignored = every, [ignore] if isinstance(ignore, str) else list(ignore)
        embed = Embedder(history, spec, options, fps)
        if every is None:
            take_batches(history, sources, baseline, embed)
        else:
            take_periods(history, sources[0], baseline, embed)
        if history.judged < len(history.batches):
            stream = Stream(history, monitor_page.thumbnail)
            usual = stream.baseline.pool.images
            history.encoder = usual.encoder.key if usual.encoder else None
            judge(stream, space_of(usual, usual, spec, pca=False, phrases=()))
        history.commit()
        return Monitoring.of(history).saved_in(out)
