"""Writes reports, and never over a file that is not one of ours."""

import re
from collections.abc import Sequence
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike, replacing
from stylediff.base.options import option

REPORT_FILES = ("report.html", "report.json", "images.csv", "report.result.npz")
SELECTION_FILES = ("selection.html", "selection.json", "selection.csv", "selection.result.npz")
METRICS_FILES = ("metrics.html", "metrics.json", "metrics.result.npz")
SWEEP_FILES = ("sweep.html", "sweep.json", "sweep.result.npz")

# How each kind of file that we write begins.
_SIGNATURES = {
    ".html": b'<!doctype html>\n<html lang="en" data-generator="stylediff">',
    ".json": rb'\{\n  "generator": "stylediff"',
    ".csv": rb"file,gap,index\n|set,file,group(\n|,.+ score)",
    ".npz": rb"PK.{28}stylediff-result",
    ".jpg": rb"\xff\xd8.{,64}stylediff demo",
}


def require_ours(out: PathLike | None, names: Sequence[str]) -> None:
    if out is None:
        return
    if (folder := Path(out).expanduser()).exists() and not folder.is_dir():
        raise StyleDiffError(f"{folder} is a file. Give a folder as {option('out')}.")
    for path in (folder / name for name in names):
        if path.exists() and not _is_ours(path):
            raise StyleDiffError(
                f"{path} exists and is not from stylediff. Move it, or give another folder as {option('out')}."
            )


def _is_ours(path: Path) -> bool:
    if path.suffix not in _SIGNATURES or not path.is_file():
        return False
    with path.open("rb") as file:
        return re.match(_SIGNATURES[path.suffix], file.read(2**16), re.DOTALL) is not None


def save(folder: Path, names: Sequence[str], contents: Sequence[str | bytes]) -> Path:
    """The page comes last, so that the files beside it are never older than it."""
    require_ours(folder, names)
    for name, content in reversed(list(zip(names, contents, strict=True))):
        with replacing(folder / name) as partial:
            partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    return folder / names[0]


def claim_folder(folder: Path) -> Path:
    """A folder for the demo's images: a new one, or one that the demo made."""
    # Version 0.2.0 marked the folder, and not its images.
    if not (folder / ".stylediff-demo").exists() and not all(map(_is_ours, folder.glob("[!.]*"))):
        raise StyleDiffError(f"{folder} holds files that are not the demo's. Give another folder as {option('out')}.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
