"""Images that go with other images: masks, depth maps and thumbnails.

A name only raises the suspicion, since "mask" may be a class of faces. A few of the files then settle it.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from stylediff.data.decode import decode_item
from stylediff.data.decoded import Decoded, UnreadableImage
from stylediff.data.items import Item
from stylediff.data.kinds import split_query, suffix_of
from stylediff.data.names import companion_word

_LOOKED_AT = 5
# The part of a mask's pixels that equal their neighbours. That of a photo on a white ground is lower.
_FLAT = 0.85


def companions(files: Sequence[str]) -> dict[str, str]:
    """The kind of each companion among these images."""
    names = [split_query(file)[0] for file in files]
    # What all the paths share is the source's own name.
    top = len(os.path.dirname(os.path.commonprefix(names)))  # noqa: RUF071, since these may be URLs
    suspects: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    by_stem: dict[str, list[str]] = defaultdict(list)
    for file, name in zip(files, names, strict=True):
        if found := companion_word(name[top:]):
            suspects[*found, suffix_of(name)].append(file)
        else:
            by_stem[os.path.splitext(name)[0]].append(file)
    kinds = _twins([same for same in by_stem.values() if len(same) > 1])
    if not suspects:
        return kinds
    usual = _some([file for same in by_stem.values() for file in same if file not in kinds])
    area = np.median([picture.width * picture.height for picture in usual] or [0])
    tests: dict[str, Callable[[Decoded], bool]] = {
        "mask": lambda picture: is_flat(picture.pixels),
        "depth map": lambda picture: not np.ptp(np.asarray(picture.pixels), axis=2).any(),
        "thumbnail": lambda picture: 3 * picture.width * picture.height <= area,
    }
    for (_, kind, _), family in suspects.items():
        if (pictures := _some(family)) and all(map(tests[kind], pictures)):
            kinds |= dict.fromkeys(family, kind)
    # With nothing to go with, they are the set.
    return kinds if len(kinds) < len(files) else {}


def is_flat(picture: Image.Image) -> bool:
    """Made of areas of one value."""
    grey = np.asarray(picture.convert("L"))
    same = (grey[1:, 1:] == grey[:-1, 1:]) & (grey[1:, 1:] == grey[1:, :-1])
    return bool(same.size and same.mean() >= _FLAT)


def _twins(alike: list[list[str]]) -> dict[str, str]:
    """Masks that only their suffix tells from their photos: 1.png beside 1.jpg."""
    by_suffix: dict[str, list[str]] = defaultdict(list)
    for file in (file for same in alike for file in same):
        by_suffix[suffix_of(file)].append(file)
    flat = [
        files
        for files in by_suffix.values()
        if (pictures := _some(files)) and all(is_flat(picture.pixels) for picture in pictures)
    ]
    return {file: "mask" for files in flat for file in files} if len(flat) < len(by_suffix) else {}


def _some(files: list[str]) -> list[Decoded]:
    pictures = []
    for file in files[:: -(-len(files) // _LOOKED_AT) or 1]:
        with suppress(UnreadableImage):
            pictures.append(decode_item(Item(file)))
    return pictures
