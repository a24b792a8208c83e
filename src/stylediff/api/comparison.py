"""compare."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import (
    SOURCES,
    Argument,
    DetailName,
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
from stylediff.api.spaces import space_of
from stylediff.base.defaults import DEFAULT_TOP
from stylediff.base.files import PathLike

if TYPE_CHECKING:
    from stylediff.api.results import Comparison
    from stylediff.embedding.load import Source


def compare(
    a: Annotated["Source", Argument("A", f"The first set: {SOURCES}")],
    b: Annotated["Source", Argument("B", "The second set.")],
    *,
    space: SpaceName = None,
    top: Annotated[int, Option("K", "Show at most K findings.")] = DEFAULT_TOP,
    ask: Annotated[
        str | Sequence[str], Option("PHRASE", "Also report on this phrase. Repeatable.", repeatable=True)
    ] = (),
    only_asked: Annotated[bool, switch("Test and gate the asked phrases alone.")] = False,
    pca: Pca = False,
    normalize: Normalize = True,
    group_by: Grouping = None,
    rank: Annotated[str, Option("R", "'paper' gives the plain top K by distance, untested.")] = "distinct",
    sample: SampleSize = None,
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
) -> "Comparison":
    """Say which attributes differ between two sets of images.

    A set is a folder, a list file, a CSV, a vector file, an `Embedding`, a matrix of vectors, or a sequence of paths
    or PIL images. The options are those of `stylediff compare`. Bad input raises `StyleDiffError`.
    """
    from stylediff.api.results import Comparison
    from stylediff.embedding.load import embed_opened, open_source, table_of
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.choose import style_encoder
    from stylediff.encoders.spec import parse_spec
    from stylediff.features.terms import checked_phrases, read_terms
    from stylediff.features.words import available_words
    from stylediff.grouping.groups import check_grouping
    from stylediff.report import saving
    from stylediff.tasks.compare.compare import CompareOptions, compare_sets

    phrases = checked_phrases(ask)
    terms, ignored = read_terms(vocabulary) if vocabulary else [], [ignore] if isinstance(ignore, str) else ignore
    options = CompareOptions(top, normalize, rank, group_by, only_asked, ignored, fail_above, fail_on_overlap)
    spec = parse_spec(space, weights=model, detail=detail)
    options.check(phrases, spec)
    opened = [open_source(a, "A"), open_source(b, "B")]
    check_grouping(list(map(table_of, opened)), group_by)
    saving.require_ours(out, Comparison.files)
    first, second = embed_opened(opened, spec, EmbedOptions(sample, time_limit, threads, scheduler))
    diff = compare_sets(first, second, space_of(first, second, spec, pca, phrases, terms), options)
    if styles := style_encoder(spec, first.encoder):
        from stylediff.tasks.compare.traversals import illustrate  # Needs torch.

        diff = illustrate(diff, (first, second), styles.model, available_words(model, "Channels are not named."))
    return Comparison(**vars(diff)).saved_in(out)
