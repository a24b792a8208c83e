"""Every score that a pair of sets allows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from stylediff.base.arrays import blocks
from stylediff.base.errors import refuse_first
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.inception import InceptionEncoder
from stylediff.encoders.protocol import Encoder
from stylediff.stats.copying import LEAST_REAL, Reference, match_copies
from stylediff.stats.frechet import Gaussian, between
from stylediff.stats.frechet_noise import LEAST_IMAGES, frechet_noise
from stylediff.stats.inception_score import SPLITS, inception_score
from stylediff.stats.influence import frechet_influence
from stylediff.stats.kid import kernel_distance
from stylediff.stats.prdc import overlap
from stylediff.tasks.compare.results import Example, ImageSet
from stylediff.tasks.score.cautions import cautions
from stylediff.tasks.score.inputs import ScoredSet, ScoreInputs
from stylediff.tasks.score.results import Copy, Copying, Estimate, Scores
from stylediff.tasks.score.statistics import Statistics, gaussian_of, require_two

SCORES = ("fid", "noise", "kid", "is", "prdc", "copies")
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


class _Real:
    """The real set, with what every generated set needs of it."""

    def __init__(self, side: ScoredSet) -> None:
        self.side = side

    @cached_property
    def gaussian(self) -> Gaussian:
        return gaussian_of(self.side)

    @cached_property
    def reference(self) -> Reference:
        assert isinstance(self.side, Embedding)
        return Reference.of(self.side.vectors)


def score(inputs: ScoreInputs, wanted: Collection[str], k: int) -> Iterator[Scores]:
    """Of each set after the first, against the first."""
    real = _Real(inputs.sets[0])
    for generated in inputs.sets[1:]:
        result = Scores(_kept(real.side), _kept(generated), inputs.features, k)
        if "fid" in wanted or "noise" in wanted:
            result = _with_distance(result, real, generated, with_error="noise" in wanted or len(inputs.sets) > 2)
        if isinstance(real.side, Embedding) and isinstance(generated, Embedding):
            result = _from_vectors(result, real.side, generated, wanted)
            if "copies" in wanted and len(real.side) >= LEAST_REAL:
                result = replace(result, copies=_copies(real.side, generated, real.reference))
        if "is" in wanted and isinstance(generated, Embedding) and not inputs.assumed:
            result = replace(result, inception_score=_inception_score(generated, inputs.encoder))
        yield replace(result, notes=tuple(cautions(result, inputs.assumed, wanted)))


def _kept(side: ScoredSet) -> ImageSet | Statistics:
    return ImageSet.of(side) if isinstance(side, Embedding) else side


def _with_distance(result: Scores, real: _Real, generated: ScoredSet, with_error: bool) -> Scores:
    """Real statistics count as exact."""
    fitted = real.gaussian, gaussian_of(generated)
    result = replace(result, frechet_distance=between(*fitted))
    x = real.side.vectors if isinstance(real.side, Embedding) else None
    fewest = len(generated) if x is None else min(len(x), len(generated))
    if not with_error or not isinstance(generated, Embedding) or fewest < LEAST_IMAGES:
        return result
    influence = frechet_influence(*fitted, x, generated.vectors)
    return replace(result, frechet_error=influence.error, influences={"fid": influence})


def _from_vectors(result: Scores, real: Embedding, generated: Embedding, wanted: Collection[str]) -> Scores:
    for side in real, generated:
        require_two(len(side), side.name)
    x, y, fewest = real.vectors, generated.vectors, min(len(real), len(generated))
    if "noise" in wanted and result.frechet_distance is not None and result.frechet_error is not None:
        result = replace(result, noise=frechet_noise(x, y, result.frechet_distance, result.frechet_error))
    if "kid" in wanted:
        value, influence = kernel_distance(x, y)
        testable = {"kid": influence} if fewest >= LEAST_IMAGES else {}
        result = replace(result, kid=Estimate(value, influence.error), influences=result.influences | testable)
    if "prdc" in wanted and fewest > result.k:
        shares = vars(overlap(x, y, result.k))
        remoteness = shares.pop("real_remoteness")
        rows = np.argsort(-remoteness, kind="stable")[: min(_LEAST_COVERED, round((1 - shares["coverage"]) * len(x)))]
        result = replace(
            result, **shares, least_covered=tuple(Example("a", row, real.path(row)) for row in rows.tolist())
        )
    return result


def _copies(real: Embedding, generated: Embedding, reference: Reference) -> Copying:
    found = match_copies(reference, generated.vectors)
    pairs = tuple(
        Copy(Example("b", row, generated.path(row)), Example("a", original, real.path(original)), ratio)
        for row, original, ratio in zip(
            found.rows.tolist(), found.originals.tolist(), found.ratios.tolist(), strict=True
        )
    )
    share = len(pairs) / len(generated)
    return Copying(share, found.held_out_share, found.limit, found.p_value, found.significant, pairs)


def _inception_score(generated: Embedding, encoder: Encoder | None) -> Estimate | None:
    if not isinstance(encoder, InceptionEncoder) or encoder.layer != 2048 or len(generated) < 2 * SPLITS:
        return None
    # In a folder's order, a split could hold a single class.
    order, classifier = np.random.RandomState(_SHUFFLE_SEED).permutation(len(generated)), encoder.classifier()
    logits = np.vstack([generated.vectors[order[part]] @ classifier.T for part in blocks(len(order), 4096)])
    return Estimate(*inception_score(logits))
