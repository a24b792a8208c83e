"""Writes reports, and never over a file that is not one of ours."""

from collections.abc import Sequence
from pathlib import Path

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike, replacing
from stylediff.base.options import option

REPORT_FILES = ("report.html", "report.json")
SELECTION_FILES = ("selection.html", "selection.json", "selection.csv")
METRICS_FILES = ("metrics.html", "metrics.json")
SWEEP_FILES = ("sweep.html", "sweep.json")

# How each kind of file that we write begins.
_SIGNATURES = {
    ".html": b'<!doctype html>\n<html lang="en" data-generator="stylediff">',
    ".json": b'{\n  "generator": "stylediff"',
    ".csv": b"file,gap,index\n",
}


def require_ours(out: PathLike | None, names: Sequence[str]) -> None:
    if out is None:
        return
    if (folder := Path(out).expanduser()).exists() and not folder.is_dir():
        raise StyleDiffError(f"{folder} is a file. Give a folder as {option('out')}.")
    for path in (folder / name for name in names):
        if path.exists() and not path.read_bytes().startswith(_SIGNATURES[path.suffix]):
            raise StyleDiffError(
                f"{path} exists and is not from stylediff. Move it, or give another folder as {option('out')}."
            )


def save(folder: Path, names: Sequence[str], contents: Sequence[str]) -> Path:
    require_ours(folder, names)
    for name, content in zip(names, contents, strict=True):
        with replacing(folder / name) as partial:
            partial.write_bytes(content.encode(errors="replace"))
    return folder / names[0]


def claim_folder(folder: Path) -> Path:
    """A folder for the demo's images: a new one, or one that the demo made."""
    marker = folder / ".stylediff-demo"
    if not marker.exists() and any(folder.glob("*")):
        raise StyleDiffError(f"{folder} holds files that are not the demo's. Give another folder as {option('out')}.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    return folder
