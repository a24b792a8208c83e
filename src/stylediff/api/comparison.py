"""compare."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, overload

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
    switch,
)
from stylediff.api.spaces import space_of, viewer_of
from stylediff.base.defaults import DEFAULT_TOP
from stylediff.base.errors import refuse_first
from stylediff.base.files import PathLike
from stylediff.base.options import option

if TYPE_CHECKING:
    from stylediff.api.results import Comparison, SplitComparison
    from stylediff.embedding.load import Source


@overload
def compare(a: "Source", b: "Source", **options: Any) -> "Comparison": ...
@overload
def compare(a: "Source", *, split_by: "str | Iterable[Any]", **options: Any) -> "Comparison | SplitComparison": ...
def compare(  # type: ignore[misc]
    a: Annotated["Source", Argument("A", f"The first set, or the one to split: {SOURCES}")],
    b: Annotated["Source | None", Argument("[B]", "The second set.")] = None,
    *,
    split_by: Annotated[
        "str | Iterable[Any] | None",
        Option("COLUMN", "Compare the parts of one set: by 'folder', or by a column of names, errors or numbers."),
    ] = None,
    failure: Annotated[
        str | None, Option("VALUE", "What fails in that column: a value, 'low' or 'high'. Default: told by its name.")
    ] = None,
    within: Annotated[str | None, Option("COLUMN", "Hold this column, or 'folder', fixed: a class or a site.")] = None,
    columns: Annotated[
        bool | None, switch("Search the table's other columns too. Default: if one is split by or held fixed.")
    ] = None,
    space: SpaceName = None,
    top: Annotated[int, Option("K", "Show at most K findings.")] = DEFAULT_TOP,
    ask: Annotated[
        str | Sequence[str], Option("PHRASE", "Also report on this phrase. Repeatable.", repeatable=True)
    ] = (),
    only_asked: Annotated[bool, switch("Test and gate the asked phrases alone.")] = False,
    objects: Objects = False,
    pca: Pca = False,
    normalize: Normalize = True,
    group_by: Grouping = None,
    rank: Annotated[str, Option("R", "'paper' gives the plain top K by distance, untested.")] = "distinct",
    sample: SampleSize = None,
    fps: FrameRate = None,
    fail_above: Annotated[
        float | None, Option("DISTANCE", "Exit with 1 if a difference is past this, or with 3 if too few images tell.")
    ] = None,
    fail_on_overlap: Annotated[bool, switch("Exit with 1 if any image is in both sets.")] = False,
    ignore: Annotated[
        str | Sequence[str], Option("NAME", "Leave out this known difference. Repeatable.", repeatable=True)
    ] = (),
    vocabulary: Annotated[PathLike | None, Option("FILE", "Also search these terms of your own, one a line.")] = None,
    out: PathLike | None = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Comparison | SplitComparison":
    """Say which attributes differ between two sets of images.

    A set is a folder, a list file, a CSV, a vector file, an `Embedding`, a matrix of vectors, or a sequence of paths
    or PIL images. The options are those of `stylediff compare`. Bad input raises `StyleDiffError`.

    With `split_by`, give one set. That may be a column's name, or its values, one for each image.

    While many images are embedded, provisional findings go to stderr, and provisional reports to `out`.
    """
    from dataclasses import replace

    from stylediff.api.provisional import Provisional
    from stylediff.api.results import Comparison, SplitComparison
    from stylediff.data.annotations.index import find_labels
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.load import embed_opened, open_source, table_of
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.choose import style_encoder
    from stylediff.encoders.spec import parse_spec
    from stylediff.features.conditions import Conditions
    from stylediff.features.terms import checked_phrases, read_terms
    from stylediff.features.words import available_words
    from stylediff.grouping.groups import check_grouping
    from stylediff.report import saving
    from stylediff.tasks.compare.compare import CompareOptions, compare_sets
    from stylediff.tasks.compare.provisional import compare_provisionally
    from stylediff.tasks.compare.results import Diff
    from stylediff.tasks.objects.compare import compare_objects
    from stylediff.tasks.split.plan import Plan
    from stylediff.tasks.split.request import TableRequest
    from stylediff.tasks.split.split import compare_split

    phrases = checked_phrases(ask)
    terms, ignored = read_terms(vocabulary) if vocabulary else [], [ignore] if isinstance(ignore, str) else ignore
    options = CompareOptions(top, normalize, rank, group_by, only_asked, ignored, fail_above, fail_on_overlap)
    request = TableRequest(split_by, within, failure, columns, group_by, rank == "paper")
    spec = parse_spec(space, weights=model, detail=detail)
    options.check(phrases, spec)
    refuse_first(
        (objects and rank == "paper", f"{option('objects')} does not go with {option('rank', 'paper')}."),
        (objects and within is not None, f"{option('objects')} holds the class fixed. Leave {option('within')} out."),
    )
    request.check(two_sets=b is not None)
    sources = {"the set": a} if b is None else {"A": a, "B": b}
    opened = [open_source(source, label, fps) for label, source in sources.items()]
    tables = list(map(table_of, opened))
    check_grouping(tables, group_by)
    saving.require_ours(out, Comparison.files)
    effort = EmbedOptions(sample, time_limit, threads, scheduler)
    labels = find_labels(tables) if objects else []

    def compared(
        first: Embedding, second: Embedding, conditions: Conditions, level_share: float, provisional: bool
    ) -> Diff:
        axes = space_of(first, second, spec, pca, phrases, terms)
        own = replace(options, level_share=level_share)
        if provisional:
            return compare_provisionally(first, second, axes, own, conditions)
        if objects:
            embed = embedder_like(first, spec, effort)
            return compare_objects(first, second, axes, own, (labels[0], labels[-1]), embed, conditions)
        # Each part of a split into many would wait for a close look of its own.
        closely = detail != "fast" and time_limit is None and level_share == 1
        viewer = viewer_of(first, spec, closely, threads, lambda: early.report(sets))
        diff = compare_sets(first, second, axes, own, conditions, viewer)
        if styles := style_encoder(spec, first.encoder):
            from stylediff.tasks.compare.traversals import illustrate  # Needs torch.

            diff = illustrate(diff, (first, second), styles.model, available_words(model, "Channels are not named."))
        return diff

    def result_of(sets: Sequence[Embedding], look_share: float | None = None) -> Comparison | SplitComparison:
        """With a `look_share` of the false alarms, it is provisional."""

        def pair(first: Embedding, second: Embedding, conditions: Conditions, level_share: float = 1.0) -> Diff:
            return compared(first, second, conditions, level_share * (look_share or 1), look_share is not None)

        if plan:
            result = compare_split(sets[0], plan, pair)
        else:
            conditions, notes = request.conditions([each.table for each in sets])
            result = pair(sets[0], sets[1], conditions)
            result = replace(result, notes=(*result.notes, *notes))
        return Comparison(**vars(result)) if isinstance(result, Diff) else SplitComparison(**vars(result))

    if plan := Plan.of(tables[0], request) if b is None else None:
        refuse_first((objects and plan.is_outcome, f"{option('objects')} cannot explain errors or a number."))
        opened, sides = [plan.to_embed(opened[0])], 2 if plan.is_outcome else len(plan.target.values)
    else:
        request.held(tables)
        sides = 1
    early = Provisional(result_of, out, sides)
    sets = embed_opened(opened, spec, effort, early.looks)
    return result_of(sets).saved_in(out)
