"""compare, select and embed."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import (
    SOURCES,
    Argument,
    DetailName,
    Grouping,
    Normalize,
    NpzFile,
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
from stylediff.base.defaults import DEFAULT_TOP
from stylediff.base.files import PathLike

if TYPE_CHECKING:
    from stylediff.api.results import Comparison, Selection
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.load import Source
    from stylediff.encoders.spec import EncoderSpec
    from stylediff.features.space import Space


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
    diff = compare_sets(first, second, _space(first, second, spec, pca, phrases, terms), options)
    if styles := style_encoder(spec, first.encoder):
        from stylediff.tasks.compare.traversals import illustrate  # Needs torch.

        diff = illustrate(diff, (first, second), styles.model, available_words(model, "Channels are not named."))
    return Comparison(**vars(diff)).saved_in(out)


def select(
    dev: Annotated["Source", Argument("DEV", f"The set that you have: {SOURCES}")],
    real: Annotated["Source", Argument("REAL", "The set to pick from.")],
    k: Annotated[int, Option("N", "How many images to pick.")],
    *,
    method: Annotated[str, Option("M", "auto, endpoint, pwc, lof, kcenter, fid-greedy or random.")] = "auto",
    finding: Annotated[str | None, Option("NAME", "Pick for this finding or phrase only.")] = None,
    space: SpaceName = None,
    pca: Pca = False,
    normalize: Normalize = True,
    group_by: Grouping = None,
    sample: SampleSize = None,
    copy_to: Annotated[PathLike | None, Option("DIR", "Copy the picks here. Overwrites nothing.")] = None,
    out: Annotated[PathLike | None, Option("DIR", "Write a report, JSON and CSV here.")] = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Selection":
    """Pick the k real images that best supply what the development set lacks.

    The sets are as for `compare`, and the options are those of `stylediff select`.
    """
    from stylediff.api.results import Selection
    from stylediff.embedding.load import embed_opened, expected_shape, open_source, table_of
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.spec import parse_spec
    from stylediff.features.terms import checked_phrases
    from stylediff.grouping.groups import check_grouping
    from stylediff.report import saving
    from stylediff.tasks.select.cover import Request, cover

    phrases = checked_phrases([finding] if finding else [])
    request = Request(k, method, finding, normalize, group_by)
    opened = [open_source(dev, "the development set"), open_source(real, "the real set")]
    request.check(*expected_shape(opened, sample))
    check_grouping(list(map(table_of, opened)), group_by)
    saving.require_ours(out, Selection.files)
    spec = parse_spec(space, weights=model, detail=detail)
    have, wanted = embed_opened(opened, spec, EmbedOptions(sample, time_limit, threads, scheduler))
    phrases = phrases if have.encoder and have.encoder.family == "siglip" else []
    result = Selection(**vars(cover(have, wanted, _space(have, wanted, spec, pca, phrases), request)))
    if copy_to is not None:
        result.copy_to(copy_to)
    return result.saved_in(out)


def embed(
    source: Annotated["Source", Argument("SOURCE", f"The set: {SOURCES}")],
    *,
    space: SpaceName = None,
    sample: SampleSize = None,
    out: NpzFile = None,
    detail: DetailName = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Embedding":
    """Turn images into vectors, and with `out` write them to an .npz file that the other functions take."""
    from stylediff.embedding.load import embed_opened, open_source
    from stylediff.embedding.npz import require_writable
    from stylediff.embedding.run import EmbedOptions
    from stylediff.embedding.vector_file import write_vectors
    from stylediff.encoders.spec import parse_spec

    if out is not None:
        require_writable(Path(out), "vectors")
    opened = [open_source(source, "the images")]
    [embedding] = embed_opened(
        opened, parse_spec(space, weights=model, detail=detail), EmbedOptions(sample, time_limit, threads, scheduler)
    )
    if out is not None:
        write_vectors(embedding, Path(out))
    return embedding


def _space(
    a: "Embedding", b: "Embedding", spec: "EncoderSpec", pca: bool, phrases: Sequence[str], terms: Sequence[str] = ()
) -> "Space":
    from stylediff.encoders.choose import style_encoder, text_encoder
    from stylediff.features.space import build_space

    styles = style_encoder(spec, a.encoder)
    names = styles.channel_names() if styles else None
    return build_space(a.vectors, b.vectors, text_encoder(spec, a.encoder), names, pca, phrases, terms)
