"""Finds the files below a folder."""

import os
import warnings
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from stylediff.data.kinds import kind_by_name

_CLUTTER = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def has_image_suffix(path: str) -> bool:
    return kind_by_name(path) == "image"


def is_clutter(relative_path: str) -> bool:
    return any(part.startswith(_CLUTTER) for part in relative_path.split("/"))


def walk(root: str, clutter: list[str] | None = None) -> list[str]:
    """Every file but the `clutter`, which is added to that list. Links are followed, and no folder is entered twice."""
    return [entry.path for entry in entries_below(root, clutter)]


def entries_below(root: str, clutter: list[str] | None = None) -> list[os.DirEntry[str]]:
    """Of the files that `walk` gives: a folder's own by name, and then its sub-folders'."""
    found: list[os.DirEntry[str]] = []
    # A link up to a folder that holds the root would bring in the sets beside it.
    entered, waiting = set(map(str, Path(root).resolve().parents)), [root]
    while waiting:
        if (real_folder := os.path.realpath(folder := waiting.pop())) in entered:
            continue
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            if folder == root:
                raise
            warnings.warn(f"Skipped the folder {folder}: {error.strerror}.", stacklevel=1)
            continue
        entered.add(real_folder)
        subfolders = []
        for entry in entries:
            if entry.name.startswith(_CLUTTER):
                if clutter is not None:
                    clutter.append(entry.name)
            elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                subfolders.append(entry.path)
            else:
                found.append(entry)
        waiting += reversed(subfolders)
    return found


def may_repeat(entries: Sequence[os.DirEntry[str]]) -> bool:
    """Whether two of them could be one file. The listing tells, where asking each file would take seconds."""
    try:
        return any(map(os.DirEntry.is_symlink, entries)) or len(set(map(os.DirEntry.inode, entries))) < len(entries)
    except OSError:  # Windows has to ask each file.
        return True
