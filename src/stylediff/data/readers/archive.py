"""The images in a zip or tar, on disk or at a URL."""

import os

from stylediff.base.errors import StyleDiffError
from stylediff.data.archives import is_archive
from stylediff.data.folders import has_image_suffix, is_clutter
from stylediff.data.items import Item, Table
from stylediff.data.storage import is_remote, open_archive


def accepts(path: str) -> bool:
    return is_archive(path) and (is_remote(path) or os.path.exists(path))


def read(path: str, name: str) -> Table:
    return Table.of(name, members(path))


def members(archive: str) -> list[Item]:
    try:
        names = sorted(open_archive(archive).members)
    except Exception as error:  # Each kind of archive has errors of its own.
        raise StyleDiffError(
            f"Cannot read the archive {archive}. It may be damaged or cut short: {error!r}."
        ) from error
    return [Item(f"{archive}/{name}") for name in names if has_image_suffix(name) and not is_clutter(name)]
