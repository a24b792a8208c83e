"""The `select` commands that a page offers. Each lacks only its -k."""

import os
import shlex
from typing import Any

from stylediff.data.storage import is_remote
from stylediff.report.album import album_of
from stylediff.report.ledger import Ledger, Scored
from stylediff.tasks.compare.results import ImageSet

DOWNLOAD = "stylediff-images.csv"


def select_commands(ledger: Ledger, columns: list[Scored], pca: bool) -> dict[str, Any] | None:
    """For a downloaded list of each set's images, and for each finding that `select` knows by name."""
    sides = list(ledger.sets.values())
    if len(sides) != 2 or not all(sources := list(map(_source, sides))):
        return None
    options = [*_encoder_options(sides[0]), *["--pca"] * pca]

    def command(side: int, real: str, *more: str) -> str:
        return shlex.join(["stylediff", "select", sources[1 - side], real, *options, *more])

    def for_finding(column: Scored) -> tuple[int, str] | None:
        finding = column.finding
        if not finding or finding.kind not in {"content", "file"} or finding.held or finding.profile.rows is not None:
            return None
        side = int(finding.more_in == "b")
        # With the sets swapped, only a phrase is sure to keep its name.
        known = finding.profile.by_presence or (side and finding.p_value is not None and finding.significant)
        return (side, command(side, sources[side], "--finding", finding.name)) if known else None

    of_lists = [command(side, DOWNLOAD) if album_of(sides[side].table).has_files else None for side in (0, 1)]
    return {"lists": of_lists, "findings": list(map(for_finding, columns))}


def _source(side: ImageSet) -> str:
    """Empty for a set that was in memory, or cut from another."""
    if is_remote(side.name):
        return side.name
    path = os.path.normpath(os.path.join(album_of(side.table).folder, side.name))
    return path if os.path.exists(path) or ("*" in path and ", " not in side.name) else ""


def _encoder_options(side: ImageSet) -> list[str]:
    if (spec := side.encoder) is None:
        return []
    if spec.family == "siglip":
        return [*(["--model", spec.weights] if spec.weights else []), *["--detail", "full"] * (spec.detail == "full")]
    return ["--space", f"inception:{spec.layer}:{spec.resize}" if spec.family == "inception" else spec.name]
