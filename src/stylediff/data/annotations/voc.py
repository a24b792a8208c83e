"""Pascal VOC: an XML file for each image."""

import math
from xml.etree.ElementTree import Element, ParseError, fromstring

from stylediff.data.annotations.labels import MALFORMED, Box, Labels, stated_size
from stylediff.data.decoded import UnreadableImage


def parse(text: str) -> Labels:
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise UnreadableImage(f"not valid XML: {error}") from None
    if root.tag.lower() != "annotation":
        raise UnreadableImage("not Pascal VOC")
    size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
    return Labels(list(map(_box, root.findall("object"))), size)


def _box(element: Element) -> Box | str:
    def numbers(parent: str, *tags: str) -> list[float]:
        return [float(element.findtext(f"{parent}/{tag}", "")) for tag in tags]

    if not (name := element.findtext("name", "").strip()):
        return MALFORMED
    try:
        if element.find("robndbox") is None:
            return Box(name, *numbers("bndbox", "xmin", "ymin", "xmax", "ymax"))
        # A turned box stands for the upright one around it.
        x, y, width, height, angle = numbers("robndbox", "cx", "cy", "w", "h", "angle")
        cos, sin = abs(math.cos(angle)) / 2, abs(math.sin(angle)) / 2
    except ValueError:
        return MALFORMED
    across, down = width * cos + height * sin, width * sin + height * cos
    return Box(name, x - across, y - down, x + across, y + down)
