"""Finds the image files below a folder."""

import os
import re
import warnings
from pathlib import Path

from stylediff.data.decode import SUFFIXES

_CLUTTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")
# Backups, thumbnails and unfinished downloads would pass for images, and labels are too many to open.
_NEVER_IMAGES = ("~", ".bak", ".orig", ".thm", ".tmp", ".part", ".crdownload", ".json", ".xml")
# Not TIFF's, which cameras' raw files share.
_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|....ftyp(heic|avif)", re.DOTALL)


def has_image_suffix(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in SUFFIXES


def is_clutter(relative_path: str) -> bool:
    return any(part.startswith(_CLUTTER) for part in relative_path.split("/"))


def looks_like_image(path: str) -> bool:
    """For files that a scraper saved under any name."""
    if path.lower().endswith(_NEVER_IMAGES) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            return bool(_SIGNATURE.match(file.read(12)))
    except OSError:
        return False


def walk(root: str) -> list[str]:
    """Every file but clutter. Links are followed, and no folder is entered twice."""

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
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name))
        found += (os.path.join(folder, name) for name in sorted(names) if not is_clutter(name))
    return found
