"""The attribute space in which two embedded sets are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.encoders.protocol import TextEncoder
from stylediff.features.axes import Axes, pca_axes
from stylediff.features.vocabulary import Vocabulary, asked_vocabulary, load_vocabulary


@dataclass(frozen=True, eq=False)
class Space:
    """A `vocabulary` can describe any direction, also when the axes are not its phrases.

    The axes are `drawn` if a generator can show what each does.
    """

    axes: Axes
    vocabulary: Vocabulary | None = None
    asked: Vocabulary | None = None
    drawn: bool = False

    @property
    def worded(self) -> bool:
        return self.vocabulary is not None and self.axes is self.vocabulary.axes


def build_space(
    a: Floats, b: Floats, text: TextEncoder | None, pca: bool, ask: Sequence[str], names: Sequence[str] | None
) -> Space:
    """`text` is the text side of the vectors' encoder, if it has one. `names` are their coordinates' own."""
    if names is not None and len(names) != a.shape[1]:
        raise StyleDiffError(f"The model has {len(names):,} style channels, but the vectors are {a.shape[1]:,} wide.")
    if text is None:
        if ask:
            raise StyleDiffError(
                f"{option('ask')} needs the words space: give images, or files from 'stylediff embed'."
            )
        axes = pca_axes(a, b) if pca else Axes(names or [f"axis {index}" for index in range(a.shape[1])])
        return Space(axes, drawn=names is not None)
    vocabulary = load_vocabulary(text)
    asked = asked_vocabulary(text, vocabulary, ask) if ask else None
    return Space(pca_axes(a, b) if pca else vocabulary.axes, vocabulary, asked)
