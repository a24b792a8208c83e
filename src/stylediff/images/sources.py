"""Turns a folder, glob, archive, URL, list file, sequence or dataset into the images that it names."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from glob import glob, has_magic
from typing import Any

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import fingerprint
from stylediff.images.archives import is_archive
from stylediff.images.folders import has_image_suffix, is_clutter, looks_like_image, walk
from stylediff.images.lists import read_list
from stylediff.images.picture import DatasetItem, Picture
from stylediff.images.storage import absolute, file_system, is_remote, open_archive

_NUMBER_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


@dataclass(frozen=True)
class Listing:
    """Images in the source's order, with a CSV's other columns. `excluded` has the reasons to skip some of them."""

    pictures: Sequence[Picture]
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    excluded: Mapping[int, str] = field(default_factory=dict)
    original: "Listing | None" = None

    def __len__(self) -> int:
        return len(self.pictures)

    def name_of(self, index: int) -> str:
        """The file's path, or for an image without one its position."""
        return picture if isinstance(picture := (self.original or self).pictures[index], str) else str(index)


def list_images(source: Any) -> Listing:
    if not isinstance(source, str | os.PathLike):
        return _from_objects(source)
    if not (path := os.path.expanduser(os.fspath(source))):
        raise StyleDiffError("A source is an empty text. Give a folder of images.")
    try:
        listing = _from_url(path) if is_remote(path) else _from_path(path)
    except StyleDiffError:
        raise
    except Exception as error:  # Every store has errors of its own.
        raise StyleDiffError(f"Cannot read {path}: {getattr(error, 'strerror', None) or repr(error)}.") from error
    if not listing.pictures:
        raise StyleDiffError(f"{path} has no images. Give a folder or list with JPEG, PNG, WebP, HEIC or TIFF files.")
    return listing


def _from_path(path: str) -> Listing:
    if os.path.isdir(path):
        found = walk(path)
    elif os.path.exists(path):
        return _from_file(path)
    elif matches := [match for pattern in _numbered(path) for match in sorted(glob(pattern, recursive=True))]:
        # With **, the pattern itself decides how deep to go.
        deep = [walk(match) if os.path.isdir(match) and "**" not in path else [match] for match in matches]
        found = [file for files in deep for file in files if "__MACOSX" not in file]
    elif has_magic(path):
        raise StyleDiffError(f"Nothing matches {path}.")
    else:
        raise StyleDiffError(
            f"{path} does not exist. Give a folder of images, a list of paths, a CSV or a vector file."
        )
    return _from_found(found, sniff=True)


def _from_url(url: str) -> Listing:
    store = file_system(url)
    store.invalidate_cache()
    if patterns := [url] * has_magic(url) or _numbered(url) * bool(_NUMBER_RANGE.search(url)):
        found = [file for pattern in patterns for file in sorted(store.glob(pattern))]
    elif not url.endswith("/") and (is_archive(url) or url.lower().endswith((".txt", ".csv")) or store.isfile(url)):
        return _from_file(url)
    else:
        found = sorted(store.find(url))
    return _from_found([store.unstrip_protocol(file) for file in found if not is_clutter(file)], sniff=False)


def _numbered(pattern: str) -> list[str]:
    """WebDataset's shard-{000..127}.tar"""
    if not (match := _NUMBER_RANGE.search(pattern)):
        return [pattern]
    numbers = (f"{number:0{len(match[1])}}" for number in range(int(match[1]), int(match[2]) + 1))
    return [pattern[: match.start()] + number + pattern[match.end() :] for number in numbers]


def _from_file(path: str) -> Listing:
    if has_image_suffix(path):
        raise StyleDiffError(f"{path} is a single image. Give the folder that holds the set.")
    if is_archive(path):
        return Listing(_members(path))
    paths, columns = read_list(path)
    return Listing(paths, columns, dict.fromkeys(_repeats(paths), "listed twice"))


def _from_found(files: list[str], sniff: bool) -> Listing:
    """Archives count only where there are no loose images, which are often the same ones unpacked."""
    images = [file for file in files if has_image_suffix(file) or (sniff and looks_like_image(file))]
    repeats = _repeats(images)
    images = [image for index, image in enumerate(images) if index not in repeats]
    return Listing(images or [member for file in files if is_archive(file) for member in _members(file)])


def _members(archive: str) -> list[str]:
    try:
        names = sorted(open_archive(archive).members)
    except Exception as error:  # Each kind of archive has errors of its own.
        raise StyleDiffError(
            f"Cannot read the archive {archive}. It may be damaged or cut short: {error!r}."
        ) from error
    return [f"{archive}/{name}" for name in names if has_image_suffix(name) and not is_clutter(name)]


def _repeats(paths: Sequence[str]) -> set[int]:
    """The entries that lead to the same file as an earlier one, by any spelling or link."""
    first: dict[object, int] = {}
    return {index for index, path in enumerate(paths) if first.setdefault(_identity(path), index) != index}


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return absolute(path)
    # Some network file systems number no files.
    return fingerprint(status) if status.st_ino else os.path.realpath(path)


def _from_objects(source: Any) -> Listing:
    of_paths = isinstance(source, Sequence) and len(source) and isinstance(source[0], str | os.PathLike)
    plain = of_paths or (hasattr(source, "dtype") and source.ndim == 1) or isinstance(source, list | tuple)
    if hasattr(source, "__getitem__") and hasattr(source, "__len__") and not plain:
        if isinstance(source, Mapping):
            raise StyleDiffError(f"The source is a mapping. Give one of its parts: {list(source)[:5]}.")
        pictures: list[Picture] = [DatasetItem(source, index) for index in range(len(source))]
    elif isinstance(source, Iterable):
        items = list(source)
        pictures = [_picture(items, index) for index in range(len(items))]
    else:
        raise StyleDiffError("A source must be a path, a matrix of vectors, or a sequence or dataset of images.")
    if not pictures:
        raise StyleDiffError("The sequence has no images. Give at least one path or image.")
    return Listing(pictures)


def _picture(items: list[Any], index: int) -> Picture:
    item = items[index]
    return (
        item
        if isinstance(item, Image.Image)
        else os.fspath(item)
        if isinstance(item, str | os.PathLike)
        else DatasetItem(items, index)
    )
