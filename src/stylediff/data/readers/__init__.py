"""Turns any source into a table of items. A kind of source is one module here, and one line in READERS."""

import math
import os
from typing import Any, Protocol

from stylediff.base.defaults import DEFAULT_FPS
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.accounting import listed_kinds
from stylediff.data.annotations import coco, data_yaml
from stylediff.data.expansion import expanded
from stylediff.data.items import Table
from stylediff.data.readers import folder, frames, glob, lists, objects, single, url
from stylediff.data.remote import file_system, is_remote


class Reader(Protocol):
    """`source` is a path or URL as a string, or else the user's own object."""

    def accepts(self, source: Any, /) -> bool: ...

    def read(self, source: Any, name: str, /) -> Table: ...


# The first that accepts a source reads it. Those after `objects` see only strings.
READERS: list[Reader] = [
    frames,
    objects,
    coco,
    data_yaml,
    url,
    folder,
    single,
    lists,
    glob,
]


def read_table(source: Any, label: str = "the images", fps: float | None = None) -> Table:
    """`label` names a source that has no path, and `fps` is how often to look at a clip. Only headers are read yet."""
    if not 0 < (fps := DEFAULT_FPS if fps is None else fps) < math.inf:
        raise StyleDiffError(f"{option('fps')} must be above 0, not {fps}.")
    if not isinstance(source, str | os.PathLike):
        return _usable(expanded(_read(source, label), fps))
    if not (path := os.path.expanduser(os.fspath(source))):
        raise StyleDiffError("A source is an empty text. Give a folder of images.")
    try:
        if is_remote(path):
            file_system(path).invalidate_cache()
        table = expanded(_read(path, path), fps)
    except StyleDiffError:
        raise
    except Exception as error:  # Every store has errors of its own.
        raise StyleDiffError(f"Cannot read {path}: {getattr(error, 'strerror', None) or repr(error)}.") from error
    return _usable(table)


def _usable(table: Table) -> Table:
    if not table:
        only = f", only {listed_kinds(table.set_aside)}" if table.set_aside else ""
        raise StyleDiffError(f"{table.name} has no images{only}. Give a folder or list of images or clips.")
    if len(table.excluded) == len(table):
        first, reason = table.name_of(0), table.excluded[0]
        if first == table.name:
            raise StyleDiffError(f"Cannot use {first}: {reason}.")
        raise StyleDiffError(f"No image in {table.name} can be read. The first is {first}: {reason}.")
    return table


def _read(source: Any, name: str) -> Table:
    for reader in READERS:
        if reader.accepts(source):
            return reader.read(source, name)
    raise StyleDiffError(f"{name} does not exist. Give a folder of images, a list of paths, a CSV or a vector file.")
