"""Families of what can be measured without a model: the pixels, and how they are stored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.data.kinds import FORMATS
from stylediff.data.properties import HUES, Properties
from stylediff.embedding.embedded import Embedding
from stylediff.features.family import Context, Family, Role, separates
from stylediff.features.policy import PREFERENCES, PRIORS
from stylediff.search.patterns import Columns

# Less than these cannot be seen, however well it tells two cameras apart.
_FAINTEST_HUE, _FAINTEST_NOISE = 0.1, 1 / 255


@dataclass(frozen=True)
class Property:
    """`in_words` describes one image, from its record and its score."""

    score: Callable[[Properties], Any]
    in_words: Callable[[Any, float], str] = lambda _, score: f"{score:.2f}"


def _size(image: Any, _: float) -> str:
    return f"{image['width']} \N{MULTIPLICATION SIGN} {image['height']} px"


def _cast(_: Any, warmth: float) -> str:
    return "neutral" if abs(warmth) < 0.005 else f"{'warm' if warmth > 0 else 'cool'} by {abs(warmth):.0%}"


def _hue(index: int) -> Property:
    return Property(
        lambda images: np.maximum(images["hues"][:, index], _FAINTEST_HUE),
        lambda image, _: f"{image['hues'][index]:.0%} of the picture",
    )


def _raw(name: str) -> Property:
    """Of wide pixels, in their own units."""
    return Property(
        lambda images: np.where(images["bits"] > 0, images[name], np.nan),
        lambda _, value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}",
    )


def _if_stored(images: Properties, values: Any) -> Any:
    """Pixels that were given in memory say nothing of how they were once stored."""
    return np.where(images["format"] == b"", np.nan, values)


def _format(name: str) -> Property:
    return Property(
        lambda images: _if_stored(images, images["format"] == name.encode()), lambda image, _: image["format"].decode()
    )


# Where two separate the sets equally well, the earlier is what a person would say.
PIXEL_PROPERTIES = {
    "greyscale": Property(lambda images: images["greyscale"], lambda _, grey: "grey" if grey else "colour"),
    "raw brightness": _raw("raw_mean"),
    "brightness": Property(lambda images: images["brightness"]),
    **{f"{name} hue": _hue(index) for index, name in enumerate(HUES)},
    "colour cast": Property(lambda images: images["warmth"], _cast),
    "saturation": Property(lambda images: images["saturation"]),
    # Relative to brightness, so that a darker exposure is not also a loss of contrast.
    "contrast": Property(lambda images: images["contrast"] / (images["brightness"] + 0.01)),
    "raw contrast": _raw("raw_range"),
    "noise": Property(
        lambda images: np.sqrt(np.maximum(images["noise"], _FAINTEST_NOISE)),
        lambda image, _: f"{255 * image['noise']:.1f} grey levels",
    ),
    "sharpness": Property(lambda images: images["sharpness"]),
}
FINE_DETAIL = frozenset({"noise", "sharpness"})
ENCODING_PROPERTIES = {
    "JPEG compression": Property(
        lambda images: _if_stored(images, 100 - images["jpeg_quality"]),
        lambda image, _: f"quality {image['jpeg_quality']:.0f}" if image["format"] == b"JPEG" else "not JPEG",
    ),
    "frame size": Property(lambda images: np.log2(images["width"]) + np.log2(images["height"]), _size),
    "aspect ratio": Property(lambda images: np.log2(images["width"] / images["height"]), _size),
    "bit depth": Property(
        lambda images: _if_stored(images, np.maximum(images["bits"], 8)), lambda _, bits: f"{bits:.0f} bits"
    ),
    **{f"{name} format": _format(name) for name in [*FORMATS, "DICOM"]},
}


@dataclass(frozen=True, eq=False)
class PropertyFamily(Family):
    sides: tuple[Properties, ...] = ()
    properties: Mapping[str, Property] = field(default_factory=dict)

    def scores_of(self, column: int, images: Embedding) -> Floats:
        assert images.properties is not None
        return np.asarray(self.properties[self.names[column]].score(images.properties), np.float64)

    def typical(self, column: int) -> tuple[str, str] | None:
        """Of each side's median image."""
        measured, described = self.properties[self.names[column]], []
        for images, scores in zip(self.sides, np.split(self.scores[:, column], [len(self.sides[0])]), strict=True):
            middle = np.argsort(scores, kind="stable")[len(scores) // 2]
            described.append(measured.in_words(images[middle], scores[middle]))
        return None if described[0] == described[1] else (described[0], described[1])


def pixel_properties(context: Context) -> Family | None:
    images = context.sample.properties
    # A stretched picture may be the brighter where its values are the lower.
    stretched = {"brightness"} if images is not None and images["bits"].all() else set()
    return _family("pixel", {name: each for name, each in PIXEL_PROPERTIES.items() if name not in stretched}, context)


def encoding_properties(context: Context) -> Family | None:
    if context.sample.properties is None:
        return None
    # With the others known, one format says nothing more.
    formats, counts = np.unique(context.sample.properties["format"], return_counts=True)
    commonest = f"{formats[counts.argmax()].decode()} format"
    return _family("encoding", {name: each for name, each in ENCODING_PROPERTIES.items() if name != commonest}, context)


def _family(role: Role, properties: Mapping[str, Property], context: Context) -> Family | None:
    if (images := context.sample.properties) is None:
        return None
    measured = {name: np.asarray(each.score(images), np.float64) for name, each in properties.items()}
    # NaN, where some images' values are not known, fails this too.
    if not (varying := {name: scores for name, scores in measured.items() if np.ptp(scores) > 0}):
        return None
    scores = np.column_stack(list(varying.values()))
    columns, sides = Columns(scores, PRIORS["file"]), context.sample.split(images)
    telling = separates(scores, context.sample.in_b)
    return PropertyFamily(
        role,
        list(varying),
        scores,
        columns,
        # A darker exposure narrows the range too.
        np.array([PREFERENCES["restatement" if name == "raw contrast" else "file"] for name in varying]),
        tells_the_side=telling,
        sides=sides,
        properties=properties,
    )
