"""Phrases, looked for in each window of an image."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, blocks
from stylediff.encoders.windows import window_vectors
from stylediff.features.policy import RIVALRY, WHOLE_FRAME_TOPICS
from stylediff.features.vocabulary import Vocabulary
from stylediff.search.patterns import SMALLEST_MODE


@dataclass(frozen=True, eq=False)
class Sightings:
    """[images, phrases]: the `scores` of each image's best window, which is number `windows` of its `boxes`.

    A window's score is its match with the phrase, lowered by how far another phrase describes it better.
    """

    phrases: Vocabulary
    scores: Floats
    windows: Indices
    boxes: Floats

    @classmethod
    def of(cls, records: NDArray[Any], vocabulary: Vocabulary, asked: Vocabulary | None) -> "Sightings":
        """For the vocabulary, and then the asked phrases."""
        phrases = vocabulary.joined(asked) if asked else vocabulary
        scores = np.empty((len(records), len(phrases.topics)), np.float32)
        windows = np.empty(scores.shape, np.intp)
        for rows in blocks(len(records), 16):
            vectors = window_vectors(records[rows])
            matches = (vectors.reshape(-1, vectors.shape[-1]) @ phrases.meanings.T).reshape(*vectors.shape[:2], -1)
            rivals = matches[..., : len(vocabulary.topics)].max(axis=2, keepdims=True)
            matches -= RIVALRY * (rivals - matches).clip(0)
            scores[rows], windows[rows] = matches.max(axis=1), matches.argmax(axis=1)
        return cls(phrases, scores, windows, records["boxes"].astype(np.float32))

    @property
    def cut(self) -> tuple[float, float]:
        """The score past which an image shows a phrase, and how far off that may be."""
        limits = self.phrases.calibration
        return (limits.good_match + limits.present_match) / 2, (limits.good_match - limits.present_match) / 2

    @cached_property
    def evidence(self) -> Floats:
        """From 0 where no window shows a trace of the phrase, to 1 where one matches it well."""
        threshold, doubt = self.cut
        return np.asarray(((self.scores - threshold + doubt) / (2 * doubt)).clip(0, 1), np.float32)

    @property
    def is_thing(self) -> Mask:
        """Light or a style is not in one window rather than another."""
        return ~np.isin(self.phrases.topics, list(WHOLE_FRAME_TOPICS))

    def is_among(self, images: Mask | slice = slice(None)) -> Mask:
        """Whether a few of these images clearly show each phrase."""
        clearest = np.sort(self.scores[images], axis=0)[-SMALLEST_MODE:]
        return np.asarray(clearest.mean(axis=0) > self.phrases.calibration.good_match)

    def regions(self, phrase: int) -> Floats:
        return np.asarray(self.boxes[np.arange(len(self.boxes)), self.windows[:, phrase]])
