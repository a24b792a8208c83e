"""Every score that a pair of sets allows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import blocks
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.protocol import Encoder
from stylediff.stats.frechet import between
from stylediff.stats.frechet_noise import LEAST_IMAGES, frechet_noise
from stylediff.stats.inception_score import SPLITS, inception_score
from stylediff.stats.kid import kernel_distance
from stylediff.stats.prdc import overlap
from stylediff.tasks.compare.results import Example, ImageSet
from stylediff.tasks.score.cautions import cautions
from stylediff.tasks.score.inputs import ScoreInputs
from stylediff.tasks.score.results import Estimate, Scores
from stylediff.tasks.score.statistics import gaussian_of, require_two

SCORES = ("fid", "noise", "kid", "is", "prdc")
_LEAST_COVERED = 24
# torch-fidelity's, so that the splits hold the same images.
_SHUFFLE_SEED = 2020


def chosen_scores(only: str | Sequence[str] | None, k: int) -> set[str]:
    names = {name.strip().lower() for name in (only.split(",") if isinstance(only, str) else only or SCORES)}
    refuse_first(
        (not names <= set(SCORES), f"Unknown score in {option('only')} {only}. Choose from: {', '.join(SCORES)}."),
        (k < 1, f"{option('k')} must be 1 or more, not {k}."),
    )
    return names


def score(inputs: ScoreInputs, wanted: Collection[str], k: int) -> Scores:
    real, generated = inputs.sets
    kept = [ImageSet.of(side) if isinstance(side, Embedding) else side for side in inputs.sets]
    result = Scores(kept[0], kept[1], inputs.features, k)
    if "fid" in wanted or "noise" in wanted:
        result = replace(result, frechet_distance=between(gaussian_of(real), gaussian_of(generated)))
    if isinstance(real, Embedding) and isinstance(generated, Embedding):
        result = _from_vectors(result, real, generated, wanted)
    if "is" in wanted and isinstance(generated, Embedding) and not inputs.assumed:
        result = replace(result, inception_score=_inception_score(generated, inputs.encoder))
    return replace(result, notes=tuple(cautions(result, inputs, wanted)))


def _from_vectors(result: Scores, real: Embedding, generated: Embedding, wanted: Collection[str]) -> Scores:
    for side in real, generated:
        require_two(len(side), side.name)
    x, y, fewest = real.vectors, generated.vectors, min(len(real), len(generated))
    if "noise" in wanted and result.frechet_distance is not None and fewest >= LEAST_IMAGES:
        result = replace(result, noise=frechet_noise(x, y, result.frechet_distance))
    if "kid" in wanted:
        result = replace(result, kid=Estimate(*kernel_distance(x, y)))
    if "prdc" in wanted and fewest > result.k:
        shares = vars(overlap(x, y, result.k))
        remoteness = shares.pop("real_remoteness")
        rows = np.argsort(-remoteness, kind="stable")[: min(_LEAST_COVERED, round((1 - shares["coverage"]) * len(x)))]
        result = replace(
            result, **shares, least_covered=tuple(Example("a", row, real.path(row)) for row in rows.tolist())
        )
    return result


def _inception_score(generated: Embedding, encoder: Encoder | None) -> Estimate | None:
    if not isinstance(encoder, InceptionEncoder) or encoder.layer != 2048 or len(generated) < 2 * SPLITS:
        return None
    # In a folder's order, a split could hold a single class.
    order, classifier = np.random.RandomState(_SHUFFLE_SEED).permutation(len(generated)), encoder.classifier()
    logits = np.vstack([generated.vectors[order[part]] @ classifier.T for part in blocks(len(order), 4096)])
    return Estimate(*inception_score(logits))
