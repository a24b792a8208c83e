"""Finds the files below a folder."""

import os
import warnings
from pathlib import Path

from stylediff.data.kinds import kind_by_name

_CLUTTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def has_image_suffix(path: str) -> bool:
    return kind_by_name(path) == "image"


def is_clutter(relative_path: str) -> bool:
    return any(part.startswith(_CLUTTER) for part in relative_path.split("/"))


def walk(root: str, clutter: list[str] | None = None) -> list[str]:
    """Every file but the `clutter`, which is added to that list. Links are followed, and no folder is entered twice."""

    def report(error: OSError) -> None:
        if error.filename == root:
            raise error
        warnings.warn(f"Skipped the folder {error.filename}: {error.strerror}.", stacklevel=1)

    found: list[str] = []
    # A link up to a folder that holds the root would bring in the sets beside it.
    entered = set(map(str, Path(root).resolve().parents))
    for folder, subfolders, names in os.walk(root, onerror=report, followlinks=True):
        if (real_folder := os.path.realpath(folder)) in entered:
            subfolders.clear()
            continue
        entered.add(real_folder)
        if clutter is not None:
            clutter += filter(is_clutter, [*subfolders, *names])
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        found += (os.path.join(folder, name) for name in sorted(names) if not is_clutter(name))
    return found
