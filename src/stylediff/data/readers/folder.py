"""The images below a local folder."""

import os

from stylediff.data.archives import is_archive
from stylediff.data.entries import repeated_rows
from stylediff.data.folders import has_image_suffix, looks_like_image, walk
from stylediff.data.items import Item, Table
from stylediff.data.readers.archive import members


def accepts(path: str) -> bool:
    return os.path.isdir(path)


def read(path: str, name: str) -> Table:
    return Table.of(name, images_among(walk(path), sniff=True))


def images_among(files: list[str], sniff: bool) -> list[Item]:
    """Archives count only where there are no loose images, which are often the same ones unpacked."""
    images = [Item(file) for file in files if has_image_suffix(file) or (sniff and looks_like_image(file))]
    repeats = repeated_rows(images)
    images = [image for row, image in enumerate(images) if row not in repeats]
    return images or [member for file in files if is_archive(file) for member in members(file)]
