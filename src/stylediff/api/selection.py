"""select."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from stylediff.api.objects import Objects, embedder_like
from stylediff.api.options import (
    SOURCES,
    Argument,
    DetailName,
    FrameRate,
    Grouping,
    Normalize,
    Option,
    Pca,
    SampleSize,
    Scheduler,
    SiglipWeights,
    SpaceName,
    Threads,
    TimeLimit,
)
from stylediff.api.spaces import space_of
from stylediff.base.files import PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from stylediff.api.results import Selection
    from stylediff.embedding.load import Source


def select(
    dev: Annotated["Source", Argument("DEV", f"The set that you have: {SOURCES}")],
    real: Annotated["Source", Argument("REAL", "The set to pick from.")],
    k: Annotated[int, Option("N", "How many images to pick.")],
    *,
    method: Annotated[
        str, Option("M", "auto, endpoint, maxherding, pwc, lof, kcenter, fid-greedy or random.")
    ] = "auto",
    finding: Annotated[str | None, Option("NAME", "Pick for this finding or phrase only.")] = None,
    picked: Annotated[
        "Selection | Source | Sequence[Selection | PathLike] | None",
        Option("SOURCE", "Picks of an earlier round, such as its selection.csv. Repeatable.", repeatable=True),
    ] = None,
    weight_by: Annotated[
        "str | ArrayLike | None", Option("COLUMN", "Favour real images by this column, such as a loss.")
    ] = None,
    objects: Objects = False,
    space: SpaceName = None,
    pca: Pca = False,
    normalize: Normalize = True,
    group_by: Grouping = None,
    sample: SampleSize = None,
    fps: FrameRate = None,
    copy_to: Annotated[PathLike | None, Option("DIR", "Copy the picks here. Overwrites nothing.")] = None,
    out: Annotated[PathLike | None, Option("DIR", "Write a report, JSON and CSV here.")] = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Selection":
    """Pick the k real images that best supply what the development set lacks.

    The sets are as for `compare`, and the options are those of `stylediff select`. `picked` also takes earlier
    results, and `weight_by` a number for each real image.

    Of 20,000 real images or more that are not cached, the default method embeds only a random part. A `sample` of
    the set's size embeds them all.
    """
    from stylediff.api.large_set import sample_to_pick_from
    from stylediff.api.results import Selection
    from stylediff.data.annotations.index import find_labels
    from stylediff.embedding.load import embed_opened, expected_shape, open_source, table_of
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.spec import parse_spec
    from stylediff.features.terms import checked_phrases
    from stylediff.grouping.groups import check_grouping
    from stylediff.report import saving
    from stylediff.tasks.objects.crops import embed_crops
    from stylediff.tasks.select.copy import warn_if_stale
    from stylediff.tasks.select.cover import cover
    from stylediff.tasks.select.request import Request
    from stylediff.tasks.select.rounds import open_rounds
    from stylediff.tasks.select.weights import read_weights

    phrases = checked_phrases([finding] if finding else [])
    opened = [open_source(dev, "the development set", fps), open_source(real, "the real set", fps)]
    request = Request(k, method, finding, normalize, group_by, read_weights(table_of(opened[1]), weight_by), objects)
    rounds = open_rounds(picked, opened[1])
    request.check(*expected_shape(opened, sample))
    check_grouping(list(map(table_of, opened)), group_by)
    saving.require_ours(out, Selection.files)
    labels = find_labels(list(map(table_of, opened))) if objects else []
    spec = parse_spec(space, weights=model, detail=detail)
    embedding = EmbedOptions(sample, time_limit, threads, scheduler)
    # The other ways to pick depend on the extremes of the whole set.
    by_coverage = method == "auto" and not finding and not objects and weight_by is None
    picks, unlimited = k + sum(map(len, rounds)), sample is None and time_limit is None
    some = sample_to_pick_from(opened, picks, spec) if by_coverage and unlimited else None
    have, wanted = embed_opened([opened[0], some or opened[1]], spec, embedding)
    wanted = replace(wanted, sampled_from=len(opened[1])) if some else wanted
    whole = replace(embedding, sample=None, time_limit=None)
    earlier = embed_opened([wanted, *rounds], spec, whole)[1:] if rounds else []
    crops = embed_crops((have, wanted), labels, embedder_like(have, spec, embedding)) if objects else []
    phrases = phrases if have.encoder and have.encoder.family == "siglip" else []
    result = Selection(**vars(cover(have, wanted, earlier, crops, space_of(have, wanted, spec, pca, phrases), request)))
    if copy_to is not None:
        result.copy_to(copy_to)
    else:
        warn_if_stale(result.real.table.take([pick.row for pick in result.picks]))
    return result.saved_in(out)
