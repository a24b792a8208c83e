"""Brings the record of a vector or statistics file in format 1 up to date."""

from typing import Any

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
