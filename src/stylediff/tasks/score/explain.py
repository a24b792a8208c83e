"""Sets the named findings beside the scores, each with its share of the distance."""

from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.base.errors import StyleDiffError
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.features.space import Space
from stylediff.features.words import Words
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.score.results import Cause, Scores

# Enough to name a mode in about 1% of a set, in two minutes.
_IMAGES_READ = 4_000


def explain(scores: Scores, real: Embedding, generated: Embedding, words: Words, options: EmbedOptions) -> Scores:
    samples = [side.sampled(_IMAGES_READ) for side in (real, generated)]
    if real.encoder == words.encoder.spec:
        read, rows = samples, [np.arange(len(side)) for side in samples]
    else:
        tables = [side.table.renumbered() for side in samples]
        try:
            read = embed_tables(tables, words.encoder, replace(options, sample=None))
        except StyleDiffError as error:
            return replace(scores, notes=(*scores.notes, f"The difference is not named. {error}"))
        rows = [side.indices for side in read]
        read = [
            replace(side, table=sample.table.take(side.indices), sampled_from=sample.sampled_from)
            for side, sample in zip(read, samples, strict=True)
        ]
    # Files that cannot be read have no part in the distance.
    first, second = (replace(side, skipped=()) for side in read)
    diff = compare_sets(first, second, Space(words.vocabulary.axes, words.vocabulary), CompareOptions())
    values = [np.concatenate([finding.profile.a, finding.profile.b]) for finding in diff.findings]
    costs = _costs_along(values, samples, rows, real.vectors, generated.vectors)
    total = scores.frechet_distance or np.inf
    causes = (Cause(finding, min(1.0, cost / total)) for finding, cost in zip(diff.findings, costs, strict=True))
    return replace(scores, causes=tuple(causes), diff=diff)


def _costs_along(
    values: list[Floats], samples: list[Embedding], rows: list[Indices], x: Floats, y: Floats
) -> list[float]:
    """The Fréchet distance along the direction in which the features move with each finding.

    The directions are made orthogonal, so their distances cannot add up to more than the whole.
    """
    if not values:
        return []
    features = np.vstack([side.vectors[chosen] for side, chosen in zip(samples, rows, strict=True)])
    directions = np.linalg.qr((features - features.mean(axis=0)).T @ np.transpose(values))[0]
    first, second = (np.asarray(side @ directions.astype(side.dtype), np.float64) for side in (x, y))
    costs = (first.mean(0) - second.mean(0)) ** 2 + (first.std(0, ddof=1) - second.std(0, ddof=1)) ** 2
    return [*costs.tolist(), *[0.0] * (len(values) - len(costs))]
