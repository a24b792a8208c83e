"""Axes for what files and pixels are like, whatever they show."""

from collections import Counter

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.data.decode import FORMATS
from stylediff.data.properties import Properties

FORMAT_SUFFIX = " format"
# Content can move these; it cannot move the others.
PIXEL_PROPERTIES = ("brightness", "contrast", "sharpness", "greyscale")


def property_scores(properties: Properties) -> dict[str, Floats]:
    """Each axis's values. Where two separate the sets equally well, the earlier is the likelier cause."""
    width, height = np.log2(properties["width"]), np.log2(properties["height"])
    columns = {
        "JPEG compression": 100 - properties["jpeg_quality"],
        "frame size": width + height,
        "aspect ratio": np.log2(properties["width"] / properties["height"]),
        **{name: properties[name] for name in PIXEL_PROPERTIES},
        # Relative to brightness, so that a darker exposure is not also a loss of contrast.
        "contrast": properties["contrast"] / (properties["brightness"] + 0.01),
        **{name + FORMAT_SUFFIX: properties["format"] == name.encode() for name in FORMATS},
    }
    return {name: values.astype(np.float64) for name, values in columns.items()}


def typical_value(name: str, properties: Properties) -> str:
    """What these images are like on that axis, in the units that people use."""
    scores = property_scores(properties)[name]
    middle = properties[np.argsort(scores)[len(scores) // 2]]
    if name in {"frame size", "aspect ratio"}:
        return f"{middle['width']} \N{MULTIPLICATION SIGN} {middle['height']} px"
    if name == "JPEG compression":
        return f"quality {middle['jpeg_quality']:.0f}" if middle["format"] == b"JPEG" else "not JPEG"
    if name.endswith(FORMAT_SUFFIX):
        return Counter(properties["format"].astype(str).tolist()).most_common(1)[0][0] or "no file"
    if name == "greyscale":
        return "grey" if middle[name] else "colour"
    return f"{np.median(scores):.2f}"
