"""compare, select and embed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stylediff.api.reported import Reported
from stylediff.axes.reader import available_words
from stylediff.axes.space import Space, build_space
from stylediff.base.files import PathLike
from stylediff.covering.copy import copy_items
from stylediff.covering.cover import Request, cover
from stylediff.covering.results import Cover
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Source, embed_opened, expected_shape, open_source
from stylediff.embedding.npz import require_writable
from stylediff.embedding.run import EmbedOptions
from stylediff.embedding.vector_file import write_vectors
from stylediff.encoders.choose import style_encoder, text_encoder
from stylediff.encoders.spec import EncoderSpec, parse_spec
from stylediff.findings.diff import DEFAULT_TOP, Options, diff_sets
from stylediff.findings.results import Diff
from stylediff.findings.sample import GroupBy, build_sample, check_grouping
from stylediff.report import data, html, saving, sentences


class Comparison(Reported, Diff):
    """The result of `compare`."""

    files = saving.REPORT_FILES

    def to_dict(self) -> dict[str, Any]:
        return data.diff_data(self)

    def to_html(self) -> str:
        return html.diff_page(self)

    def __str__(self) -> str:
        return sentences.diff_headline(self)


class Selection(Reported, Cover):
    """The result of `select`."""

    files = saving.SELECTION_FILES

    def to_dict(self) -> dict[str, Any]:
        return data.cover_data(self)

    def to_csv(self) -> str:
        return data.picks_table(self)

    def to_html(self) -> str:
        return html.cover_page(self)

    def copy_to(self, folder: PathLike) -> list[Path]:
        """Copy the picked files, overwriting nothing, and return the copies' paths."""
        return copy_items(self.real.table.take([pick.row for pick in self.picks]), Path(folder))

    def __str__(self) -> str:
        return sentences.cover_headline(self)

    def _contents(self) -> list[str]:
        return [*super()._contents(), data.picks_table(self, absolute_paths=True)]


def compare(
    a: Source,
    b: Source,
    *,
    space: str | None = None,
    top: int = DEFAULT_TOP,
    ask: str | Sequence[str] = (),
    only_asked: bool = False,
    pca: bool = False,
    normalize: bool = True,
    group_by: GroupBy = None,
    rank: str = "distinct",
    sample: int | None = None,
    fail_above: float | None = None,
    out: PathLike | None = None,
    detail: str | None = None,
    model: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Say which attributes differ between two sets of images.

    A set is a folder, a list file, a CSV, a vector file, an `Embedding`, a matrix of vectors, or a sequence of paths
    or PIL images. The options are those of `stylediff compare`. Bad input raises `StyleDiffError`.
    """
    phrases = list(dict.fromkeys(map(str.strip, [ask] if isinstance(ask, str) else ask)))
    options = Options(top, normalize, rank, fail_above, only_asked)
    spec = parse_spec(space, weights=model, detail=detail)
    options.check(phrases, spec)
    opened = [open_source(a, "A"), open_source(b, "B")]
    check_grouping(opened, group_by)
    saving.require_ours(out, Comparison.files)
    first, second = embed_opened(opened, spec, EmbedOptions(sample, time_limit, threads, scheduler))
    attributes = _space(first, second, spec, pca, phrases)
    diff = diff_sets(first, second, build_sample(first, second, group_by), attributes, options)
    if styles := style_encoder(spec, first.encoder):
        from stylediff.findings.traversals import illustrate  # Needs torch.

        diff = illustrate(diff, styles.model, available_words(model, "Channels are not named."))
    return Comparison(**vars(diff)).saved_in(out)


def select(
    dev: Source,
    real: Source,
    k: int,
    *,
    method: str = "auto",
    finding: str | None = None,
    space: str | None = None,
    pca: bool = False,
    normalize: bool = True,
    group_by: GroupBy = None,
    sample: int | None = None,
    copy_to: PathLike | None = None,
    out: PathLike | None = None,
    detail: str | None = None,
    model: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
) -> Selection:
    """Pick the k real images that best supply what the development set lacks.

    The sets are as for `compare`, and the options are those of `stylediff select`.
    """
    request = Request(k, method, finding, normalize, group_by)
    opened = [open_source(dev, "the development set"), open_source(real, "the real set")]
    request.check(*expected_shape(opened, sample))
    check_grouping(opened, group_by)
    saving.require_ours(out, Selection.files)
    spec = parse_spec(space, weights=model, detail=detail)
    have, wanted = embed_opened(opened, spec, EmbedOptions(sample, time_limit, threads, scheduler))
    phrases = [finding] if finding and have.encoder and have.encoder.family == "siglip" else []
    result = Selection(**vars(cover(have, wanted, _space(have, wanted, spec, pca, phrases), request)))
    if copy_to is not None:
        result.copy_to(copy_to)
    return result.saved_in(out)


def embed(
    source: Source,
    *,
    space: str | None = None,
    sample: int | None = None,
    out: PathLike | None = None,
    detail: str | None = None,
    model: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
) -> Embedding:
    """Turn images into vectors, and with `out` write them to an .npz file that the other functions take."""
    if out is not None:
        require_writable(Path(out), "vectors")
    opened = [open_source(source, "the images")]
    [embedding] = embed_opened(
        opened, parse_spec(space, weights=model, detail=detail), EmbedOptions(sample, time_limit, threads, scheduler)
    )
    if out is not None:
        write_vectors(embedding, Path(out))
    return embedding


def _space(a: Embedding, b: Embedding, spec: EncoderSpec, pca: bool, phrases: Sequence[str]) -> Space:
    styles = style_encoder(spec, a.encoder)
    names = styles.channel_names() if styles else None
    return build_space(a.vectors, b.vectors, text_encoder(spec, a.encoder), pca, phrases, names)
