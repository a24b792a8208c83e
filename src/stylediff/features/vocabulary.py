"""Axes with names: one per phrase, from the text side of the image encoder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from stylediff.base.arrays import Floats, Indices, unit_rows
from stylediff.base.blas import one_blas_thread, product
from stylediff.base.store import cached_array
from stylediff.encoders.checkpoint import PUBLISHED_DIGEST
from stylediff.encoders.protocol import Calibration, TextEncoder
from stylediff.features.axes import Axes

VOCABULARY_FOLDER = Path(__file__).parent / "topics"
SHIPPED_VECTORS = VOCABULARY_FOLDER / "vectors.npz"
TEMPLATES = ("{}", "a photo of {}", "this is an image showing {}")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`meanings` are unit text vectors less the average phrase: an image's match is its product with one.

    `axes` also play down what many phrases share, so that "grey hair" measures the grey and not the hair.
    """

    axes: Axes
    topics: Sequence[str]
    meanings: Floats
    average: Floats
    sharpener: Floats
    calibration: Calibration

    @classmethod
    @one_blas_thread()
    def of(
        cls, phrases: Sequence[str], topics: Sequence[str], vectors: Floats, calibration: Calibration
    ) -> "Vocabulary":
        average = vectors.mean(axis=0)
        scatter = product((vectors - average).T, vectors - average)
        ridge = 2 * scatter.diagonal().mean() * np.eye(len(scatter), dtype=np.float32)
        empty = cls(Axes([]), [], vectors[:0], average, np.linalg.inv(scatter + ridge), calibration)
        return empty.over(phrases, topics, vectors)

    def over(self, phrases: Sequence[str], topics: Sequence[str], vectors: Floats) -> "Vocabulary":
        """Other phrases, treated as this vocabulary's own are."""
        meanings = unit_rows(vectors - self.average)
        return replace(
            self, axes=Axes(phrases, unit_rows(product(meanings, self.sharpener))), topics=topics, meanings=meanings
        )

    def trust(self, matches: Floats) -> Floats:
        """A phrase counts for less the worse it matches its images."""
        return np.asarray((matches / self.calibration.good_match).clip(0, 1) ** 0.25)

    def take(self, which: Indices) -> "Vocabulary":
        topics = [self.topics[index] for index in which]
        return replace(self, axes=self.axes.take(which), topics=topics, meanings=self.meanings[which])

    def joined(self, other: "Vocabulary") -> "Vocabulary":
        directions = np.vstack([each.axes.directions_of(np.arange(len(each.axes))) for each in (self, other)])
        axes, topics = Axes([*self.axes.names, *other.axes.names], directions), [*self.topics, *other.topics]
        return replace(self, axes=axes, topics=topics, meanings=np.vstack([self.meanings, other.meanings]))


def read_phrases() -> dict[str, str]:
    """Each phrase of the vocabulary, with its topic."""
    files = sorted(VOCABULARY_FOLDER.glob("*.txt"))
    return {phrase: file.stem for file in files for phrase in file.read_text(encoding="utf-8").splitlines()}


def encode_phrases(text: TextEncoder, phrases: Sequence[str]) -> Floats:
    """As float16, the precision in which they are stored."""
    vectors = text.encode([template.format(phrase) for phrase in phrases for template in TEMPLATES])
    return unit_rows(vectors.reshape(len(phrases), len(TEMPLATES), -1).sum(axis=1)).astype(np.float16)


def load_vocabulary(text: TextEncoder) -> Vocabulary:
    if text.digest == PUBLISHED_DIGEST:
        return _shipped_vocabulary(text.calibration)
    topics = read_phrases()
    return Vocabulary.of(list(topics), list(topics.values()), _cached_vectors(text, list(topics)), text.calibration)


def vocabulary_of(text: TextEncoder, vocabulary: Vocabulary, phrases: Sequence[str]) -> Vocabulary:
    """The user's phrases, treated as those of `vocabulary` are."""
    known = {phrase: index for index, phrase in enumerate(vocabulary.axes.names)}
    if all(phrase in known for phrase in phrases):
        return vocabulary.take(np.array([known[phrase] for phrase in phrases]))
    return vocabulary.over(phrases, ["user"] * len(phrases), _cached_vectors(text, phrases))


@lru_cache(maxsize=1)
def _shipped_vocabulary(calibration: Calibration) -> Vocabulary:
    with np.load(SHIPPED_VECTORS) as stored:
        phrases, topics = stored["phrases"].tolist(), stored["topics"].tolist()
        return Vocabulary.of(phrases, topics, stored["vectors"].astype(np.float32), calibration)


def _cached_vectors(text: TextEncoder, phrases: Sequence[str]) -> Floats:
    name = hashlib.sha256(repr((text.digest, TEMPLATES, list(phrases))).encode()).hexdigest()
    return cached_array(f"phrases/{name}.npy", lambda: encode_phrases(text, phrases)).astype(np.float32)
