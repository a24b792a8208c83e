"""How annotated sets are laid out: the folders near some images, on disk, in an archive or at a URL."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from stylediff.data.archives import SUFFIX
from stylediff.data.folders import is_clutter, walk
from stylediff.data.remote import file_system, is_remote
from stylediff.data.storage import is_file, open_archive

LABEL_FOLDER = re.compile(r"(labels?|annotations?|annos?|annots?|anns?|xmls?)([\W_\d].*)?", re.IGNORECASE)
IMAGE_FOLDER = re.compile(r"((jpe?g|png)?images?|imgs?)([\W_\d].*)?", re.IGNORECASE)
# Far enough for images/train/city.
_LEVELS_UP = 3


class Layout:
    """Lists each folder once. Paths are absolute."""

    def __init__(self) -> None:
        self.names = cache(self._names)
        self._archive_folders = cache(_archive_folders)

    def _names(self, folder: str) -> frozenset[str]:
        """None for what is not a folder that can be read."""
        archives = (folder[: match.end()] for match in SUFFIX.finditer(folder))
        with suppress(Exception):  # Every store has errors of its own.
            if archive := next((path for path in archives if is_file(path) and not os.path.isdir(path)), None):
                names = self._archive_folders(archive)[folder[len(archive) + 1 :].replace(os.sep, "/")]
            elif is_remote(folder):
                names = [os.path.basename(path.rstrip("/")) for path in file_system(folder).ls(folder, detail=False)]
            else:
                names = os.listdir(folder)
            return frozenset(name for name in names if not is_clutter(name))
        return frozenset()

    def has(self, path: str) -> bool:
        return os.path.basename(path) in self.names(os.path.dirname(path))

    def files(self, folder: str, *suffixes: str) -> list[str]:
        return [os.path.join(folder, name) for name in sorted(self.names(folder)) if name.lower().endswith(suffixes)]

    def folders(self, folder: str, like: re.Pattern[str] | None = None) -> list[str]:
        """Judged by their names alone, as asking the store about every file would be slow."""
        names = (name for name in self.names(folder) if (like.fullmatch(name) if like else "." not in name))
        return [os.path.join(folder, name) for name in sorted(names)]

    def below(self, folder: str) -> list[str]:
        """Every file, at any depth."""
        if os.path.isdir(folder):
            return walk(folder)
        deeper = (file for each in self.folders(folder) for file in self.below(each))
        return [*self.files(folder, ""), *deeper]

    def label_folders(self, images: str) -> Iterator[str]:
        """Where the labels of the images in this folder may be, likeliest first."""
        yield from self.folders(images, LABEL_FOLDER)
        yield images
        below: list[str] = []
        for folder in upward(images)[1:]:
            own = os.path.relpath(images, folder).split(os.sep)
            for labels in self.folders(folder, LABEL_FOLDER):
                # images/train goes with labels/train, and so does train.
                mirrors = (os.path.join(labels, *parts) for parts in (own[1:], own))
                yield from filter(self.names, mirrors)
                below += [labels] if own[1:] else []
        yield from below


def upward(folder: str) -> list[str]:
    """The folder and those just above it. An archive holds its own labels."""
    folders = [folder]
    while len(folders) <= _LEVELS_UP and not SUFFIX.fullmatch(os.path.splitext(folders[-1])[1]):
        if (parent := os.path.dirname(folders[-1])) == folders[-1] or parent.endswith(":"):
            break
        folders.append(parent)
    return folders


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def as_given(file: str, source: str) -> str:
    """Relative to the working folder, if the source's path is."""
    return file if os.path.isabs(source) or is_remote(file) else os.path.relpath(file)


def _archive_folders(archive: str) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for parts in (member.split("/") for member in open_archive(archive).members):
        for depth, name in enumerate(parts):
            folders.setdefault("/".join(parts[:depth]), []).append(name)
    return folders
