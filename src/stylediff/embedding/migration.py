"""Brings a vector or statistics file in format 1 up to date."""

import math
from typing import Any

import numpy as np

from stylediff.data.properties import PROPERTIES, SKETCH_SIDE, Properties
from stylediff.encoders.spec import parse_spec


def from_format_1(about: dict[str, Any]) -> dict[str, Any]:
    """It packed an encoder's settings into two strings, and gave columns no kind."""
    encoder = None
    if old := about.get("encoder"):
        spec = parse_spec(old["space"], weights=old.get("model"), detail=old.get("detail"))
        _, digest, *settings = old["key"].split("-")
        encoder = spec.settings() | {"digest": digest}
        if spec.family == "siglip":
            pixels, precision = settings
            encoder |= {"pixels": int(pixels.removesuffix("px")), "precision": precision}
    columns = {name: {"cells": cells} for name, cells in about.get("columns", {}).items()}
    return about | {"encoder": encoder, "columns": columns}


def current_properties(stored: Properties) -> Properties:
    """Format 1 has no colours, noise, levels or digests, and sketches of 16 pixels a side."""
    if stored.dtype == PROPERTIES:
        return stored
    properties = np.zeros(len(stored), PROPERTIES)
    for name in {*(PROPERTIES.names or ())} - {"sketch", "sketch_side"}:
        if name in (stored.dtype.names or ()):
            properties[name] = stored[name]
        elif name in {"noise", "saturation", "warmth", "hues"}:
            properties[name] = np.nan
    properties["sketch_side"] = side = math.isqrt(stored["sketch"][0].size)
    cell = SKETCH_SIDE // side
    properties["sketch"] = stored["sketch"].reshape(-1, side, side).repeat(cell, axis=1).repeat(cell, axis=2)
    return properties
