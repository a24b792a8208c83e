"""What every format of labels is read into."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from stylediff.data.storage import read_file

MALFORMED, OUTSIDE, CROWD = "not a class and a box", "outside the image", "a crowd or a region to ignore"

_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w-]+)")


class Box(NamedTuple):
    """`label` is the class's name, or its number if the name is not known."""

    label: str | int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Labels:
    """Of one image. A text among the `boxes` is the reason why that one cannot be used.

    The boxes are in fractions of the image if `relative`, and else in pixels of a frame of the stated `size`.
    """

    boxes: list[Box | str]
    size: tuple[float, float] | None = None
    relative: bool = False


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """Many tools write 0 or nothing."""
    with suppress(ValueError):
        size = float(str(width)), float(str(height))
        return size if all(0 < side < float("inf") for side in size) else None
    return None


def read_text(path: str) -> str:
    """Raises UnreadableImage, with the reason. Bytes that the encoding lacks spoil only the name that holds them."""
    content = read_file(path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "backslashreplace")
    if declared := _DECLARED_ENCODING.match(content):
        with suppress(LookupError, UnicodeDecodeError):
            return content.decode(declared[1].decode())
    return content.decode("utf-8-sig", "backslashreplace")
