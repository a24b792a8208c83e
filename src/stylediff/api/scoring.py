"""metrics, statistics and sweep."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

from stylediff.api.options import (
    SOURCES,
    Argument,
    FeatureName,
    FrameRate,
    LayerWidth,
    ModelFile,
    Neighbours,
    NpzFile,
    Option,
    ResizeName,
    SampleSize,
    Scheduler,
    Seed,
    SiglipWeights,
    Threads,
    TimeLimit,
    Weights,
    numbers,
    switch,
)
from stylediff.base.errors import refuse_first
from stylediff.base.files import PathLike
from stylediff.base.options import option

if TYPE_CHECKING:
    from stylediff.api.ranked import Ranking
    from stylediff.api.results import Metrics, Sweep
    from stylediff.embedding.load import Source
    from stylediff.tasks.score.inputs import Scored
    from stylediff.tasks.score.statistics import Statistics


@overload
def metrics(real: "Scored", generated: "Scored", **options: Any) -> "Metrics": ...
@overload
def metrics(real: "Scored", generated: "Scored", second: "Scored", /, *more: "Scored", **options: Any) -> "Ranking": ...
def metrics(  # type: ignore[misc]
    real: Annotated["Scored", Argument("REAL", f"The real set: {SOURCES} Or a statistics .npz.")],
    generated: Annotated["Scored", Argument("GENERATED", "The generated set.")],
    *more: Annotated["Scored", Argument("[MORE]...", "More generated sets, such as other checkpoints, to rank.")],
    features: FeatureName = None,
    weights: Weights = None,
    layer: LayerWidth = None,
    resize: ResizeName = None,
    k: Neighbours = 5,
    only: Annotated[str | Sequence[str] | None, Option("LIST", "Some of: fid,noise,kid,is,prdc,copies.")] = None,
    explain: Annotated[bool | None, switch("Name and size the causes. Default: when a report is written.")] = None,
    sample: SampleSize = None,
    fps: FrameRate = None,
    out: PathLike | None = None,
    model: SiglipWeights = None,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
) -> "Metrics | Ranking":
    """Score generated images against real ones: FID, KID, Inception Score, precision, recall, density and coverage.

    The sets are as for `compare`, and may also be statistics files or an `Accumulator`. The options are those of
    `stylediff metrics`. `explain` names the differences too; by default that is done when `out` is given.
    With several generated sets, the result is a `Ranking`.
    """
    from stylediff.api.ranked import Ranking
    from stylediff.api.results import Metrics
    from stylediff.embedding.run import EmbedOptions
    from stylediff.report import saving
    from stylediff.tasks.score.explain import Explainer
    from stylediff.tasks.score.features import feature_request
    from stylediff.tasks.score.inputs import load_inputs, open_scored
    from stylediff.tasks.score.ranking import at_one_size, rank, with_ranking_score
    from stylediff.tasks.score.score import chosen_scores, score

    wanted, options = chosen_scores(only, k), EmbedOptions(sample, time_limit, threads, scheduler)
    labels = [f"generated set {number + 1}" for number in range(len(more) + 1)] if more else ["the generated set"]
    sources = zip([real, generated, *more], ["the real set", *labels], strict=True)
    opened = [open_scored(source, label, fps) for source, label in sources]
    saving.require_ours(out, Metrics.files)
    request = feature_request(features, weights, layer, resize)
    if request.family == "siglip":
        model = weights or model
        request = feature_request(features, model, layer, resize)
    inputs = load_inputs(opened, request, options)
    made, notes = at_one_size(inputs.sets[1:]) if more else (inputs.sets[1:], [])
    inputs = replace(inputs, sets=[inputs.sets[0], *made])
    explainer = Explainer(inputs, request, model, options, enabled=out is not None if explain is None else explain)
    scores = score(inputs, with_ranking_score(wanted, inputs.sets) if more else wanted, k)
    results = [Metrics(**vars(each)) for each in map(explainer.explain, scores, made)]
    return Ranking(**vars(rank(results, notes))).saved_in(out) if more else results[0].saved_in(out)


def statistics(
    source: Annotated["Scored", Argument("SOURCE", f"The set: {SOURCES}")],
    *,
    features: FeatureName = None,
    weights: Weights = None,
    layer: LayerWidth = None,
    resize: ResizeName = None,
    sample: SampleSize = None,
    fps: FrameRate = None,
    out: NpzFile = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> "Statistics":
    """The mean and covariance of a set's features. With `out`, an .npz that pytorch-fid and clean-fid read too."""
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.npz import require_writable
    from stylediff.embedding.run import EmbedOptions
    from stylediff.tasks.score.features import feature_request
    from stylediff.tasks.score.inputs import load_inputs, open_scored
    from stylediff.tasks.score.statistics import Statistics

    if out is not None:
        require_writable(Path(out), "mu")
    request, options = feature_request(features, weights, layer, resize), EmbedOptions(sample, None, threads, scheduler)
    [side] = load_inputs([open_scored(source, "the set", fps)], request, options).sets
    if isinstance(side, Embedding):
        side = Statistics.of_embedding(side)
    if out is not None:
        side.save(out)
    return side


def sweep(
    real: Annotated["Source", Argument("REAL", f"The real set: {SOURCES}")],
    model: ModelFile,
    *,
    psi: Annotated[Sequence[float], Option("LIST", "The truncations to try.", parse=numbers)] = (
        0.2,
        0.4,
        0.6,
        0.8,
        1.0,
    ),
    n: Annotated[int | None, Option("N", "Samples at each. Default: as many as are real, up to 2,000.")] = None,
    features: FeatureName = None,
    weights: Weights = None,
    layer: LayerWidth = None,
    resize: ResizeName = None,
    k: Neighbours = 5,
    sample: SampleSize = None,
    fps: FrameRate = None,
    seed: Seed = 0,
    out: PathLike | None = None,
    threads: Threads = None,
) -> "Sweep":
    """Score a StyleGAN model's samples at each truncation `psi`: fidelity against diversity.

    Each level gets `n` samples from the same z; by default as many as there are real images, up to 2,000.
    """
    from stylediff.api.results import Sweep
    from stylediff.data.items import Table
    from stylediff.data.readers import read_table
    from stylediff.data.resized import resized
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.run import EmbedOptions, embed_tables
    from stylediff.encoders.probe import require_agreeing_probes
    from stylediff.encoders.restyle import model_file
    from stylediff.report import saving
    from stylediff.tasks.score.cautions import about_files
    from stylediff.tasks.score.features import feature_encoder, feature_request
    from stylediff.tasks.score.inputs import load_inputs, open_scored
    from stylediff.tasks.score.score import chosen_scores, score
    from stylediff.tasks.score.statistics import Statistics

    refuse_first(
        (not len(psi) or not all(map(math.isfinite, psi)), f"{option('psi')} needs numbers, such as 0.5,0.7,1."),
        (
            seed < 0 or (n is not None and n <= k),
            f"{option('seed')} must be 0 or more, and {option('n')} more than k = {k}.",
        ),
    )
    wanted, path = chosen_scores("fid,kid,prdc", k), model_file(Path(model))
    content = open_scored(real, "the real set", fps)
    refuse_first(
        (isinstance(content, Statistics), f"{content.name} holds statistics, and precision and recall need images."),
        (not isinstance(content, Table) and not content.encoder, f"{content.name} holds features of unknown origin."),
    )
    saving.require_ours(out, Sweep.files)
    from stylediff.stylegan.files import load_model
    from stylediff.stylegan.samples import Samples

    generator, request = load_model(path).ready(), feature_request(features, weights, layer, resize)
    if isinstance(content, Table):
        # Against larger images, the scores would measure the resolution and little else.
        content = resized(content, Samples(generator, 1)[0].size)
    inputs = load_inputs([content], request, EmbedOptions(sample, threads=threads))
    encoder, count = (
        inputs.encoder or feature_encoder(request, inputs.sets[0].encoder),
        n or min(len(inputs.sets[0]), 2_000),
    )
    levels, scores = tuple(sorted(set(map(float, psi)))), []
    for level in levels:
        samples = read_table(Samples(generator, count, seed, level), f"psi {level:g}")
        made = embed_tables([samples], encoder, EmbedOptions(threads=threads))
        require_agreeing_probes(*((side.name, side.probe) for side in [*inputs.sets, *made]))
        [scored] = score(replace(inputs, sets=[*inputs.sets, *made]), wanted, k)
        unlike = about_files(content, made[0]) if isinstance(content, Embedding) else ()
        scores.append(replace(scored, notes=(*scored.notes, *unlike)))
    return Sweep(str(model), levels, tuple(scores)).saved_in(out)
