"""Turns any source into a table of items. A kind of source is one module here, and one line in READERS."""

import os
from typing import Any, Protocol

from stylediff.base.errors import StyleDiffError
from stylediff.data.items import Table
from stylediff.data.readers import archive, folder, glob, lists, objects, url
from stylediff.data.storage import file_system, is_remote


class Reader(Protocol):
    """`source` is a path or URL as a string, or else the user's own object."""

    def accepts(self, source: Any, /) -> bool: ...

    def read(self, source: Any, name: str, /) -> Table: ...


# The first that accepts a source reads it. Those after `objects` see only strings.
READERS: list[Reader] = [
    objects,
    url,
    folder,
    archive,
    lists,
    glob,
]


def read_table(source: Any, label: str = "the images") -> Table:
    """`label` names a source that has no path. No image is read yet."""
    if not isinstance(source, str | os.PathLike):
        return _read(source, label)
    if not (path := os.path.expanduser(os.fspath(source))):
        raise StyleDiffError("A source is an empty text. Give a folder of images.")
    try:
        if is_remote(path):
            file_system(path).invalidate_cache()
        table = _read(path, path)
    except StyleDiffError:
        raise
    except Exception as error:  # Every store has errors of its own.
        raise StyleDiffError(f"Cannot read {path}: {getattr(error, 'strerror', None) or repr(error)}.") from error
    if not table:
        raise StyleDiffError(f"{path} has no images. Give a folder or list with JPEG, PNG, WebP, HEIC or TIFF files.")
    return table


def _read(source: Any, name: str) -> Table:
    for reader in READERS:
        if reader.accepts(source):
            return reader.read(source, name)
    raise StyleDiffError(f"{name} does not exist. Give a folder of images, a list of paths, a CSV or a vector file.")
