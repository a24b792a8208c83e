"""Gives some channels a meaning to learn: the phrases on which the training images differ most."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, standardized
from stylediff.features.vocabulary import Vocabulary

_LEAST_SHARE = 0.01
# Channels for "night" and "moon" would share one effect, and moving either would show only half of it.
_LEAST_NEW = 0.6


@dataclass(frozen=True, eq=False)
class Guide:
    """Standardised scores, [images, phrases], for the training images `indices`, which are in order."""

    indices: Indices
    scores: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, phrases: list[str], vectors: Floats, indices: Indices) -> "Guide":
        axes = np.array(list(map(vocabulary.axes.names.index, phrases)), np.intp)
        return cls(indices, standardized(vocabulary.axes.scores(vectors, axes)))


def choose_phrases(vocabulary: Vocabulary, vectors: Floats, count: int) -> list[str]:
    """Each phrase has the most variance that the earlier ones leave unexplained, among those that some images match."""
    best_matches = np.quantile(vectors @ vocabulary.meanings.T, 1 - _LEAST_SHARE, axis=0)
    matched = np.flatnonzero(best_matches > vocabulary.calibration.faint_match)
    unexplained, chosen = vocabulary.axes.scores(vectors - vectors.mean(axis=0), matched), []
    least = _LEAST_NEW * unexplained.var(axis=0)
    for _ in range(min(count, len(vectors) // 4)):
        if not (is_new := (variances := unexplained.var(axis=0)) > least).any():
            break
        chosen.append(int((variances * is_new).argmax()))
        column = unexplained[:, chosen[-1]].copy()
        unexplained -= np.outer(column, column @ unexplained / (column @ column + 1e-12))
    return [vocabulary.axes.names[matched[index]] for index in chosen]
