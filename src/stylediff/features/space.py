"""The attribute space in which two embedded sets are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.encoders.protocol import TextEncoder
from stylediff.features.axes import Axes, pca_axes
from stylediff.features.vocabulary import Vocabulary, load_vocabulary, vocabulary_of


@dataclass(frozen=True, eq=False)
class Space:
    """A `vocabulary` can describe any direction, also when the axes are not its phrases."""

    axes: Axes
    vocabulary: Vocabulary | None = None
    asked: Vocabulary | None = None

    @property
    def axes_are_phrases(self) -> bool:
        return self.vocabulary is not None and self.axes is self.vocabulary.axes


def build_space(
    a: Floats,
    b: Floats,
    text: TextEncoder | None,
    names: Sequence[str] | None,
    pca: bool,
    ask: Sequence[str] = (),
    terms: Sequence[str] = (),
) -> Space:
    """`text` is the text side of the vectors' encoder, if it has one, and `names` are their coordinates' own.

    `terms` are the user's additions to the vocabulary.
    """
    if names is not None and len(names) != a.shape[1]:
        raise StyleDiffError(f"The model has {len(names):,} style channels, but the vectors are {a.shape[1]:,} wide.")
    if text is None:
        if ask or terms:
            needing = option("ask" if ask else "vocabulary")
            raise StyleDiffError(f"{needing} needs the words space: give images, or files from 'stylediff embed'.")
        return Space(pca_axes(a, b) if pca else Axes(names or [f"axis {index}" for index in range(a.shape[1])]))
    vocabulary = load_vocabulary(text)
    if new := [term for term in terms if term not in vocabulary.axes.names]:
        vocabulary = vocabulary.joined(vocabulary_of(text, vocabulary, new))
    asked = vocabulary_of(text, vocabulary, ask) if ask else None
    return Space(pca_axes(a, b) if pca else vocabulary.axes, vocabulary, asked)
