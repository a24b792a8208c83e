"""Pictures of annotated objects."""

from dataclasses import replace

from PIL import Image, ImageDraw, ImageOps

from stylediff.data.decode import decode_item
from stylediff.data.items import Item, Region

_OUTLINE, _EDGE = "#ffe11a", "black"


def box_picture(image: Item, box: Region, outlined: bool, side: int) -> Image.Image:
    return (_outlined if outlined else _cropped)(image, box, side)


def _cropped(image: Item, box: Region, side: int) -> Image.Image:
    """What the encoder saw, on a square, so that a narrow crop is not drawn larger than a wide one."""
    return ImageOps.pad(decode_item(replace(image, region=box)).pixels, (side, side), color="#808080")


def _outlined(image: Item, box: Region, side: int) -> Image.Image:
    """The whole frame, which a box's size and place are seen against."""
    whole = decode_item(image, side)
    whole.pixels.thumbnail((side, side))
    scale = whole.pixels.width / whole.width
    left, top, right, bottom = (scale * at for at in (box.x, box.y, box.x + box.width, box.y + box.height))
    for colour, width in (_EDGE, 3), (_OUTLINE, 2):
        ImageDraw.Draw(whole.pixels).rectangle(
            (left - width, top - width, right + width, bottom + width), None, colour, width
        )
    return whole.pixels


def close_up(image: Item, box: Region) -> Image.Image:
    """From the stored pixels, with a little of what surrounds the box."""
    margin = max(box.width, box.height) // 8
    left, top = max(0, box.x - margin), max(0, box.y - margin)
    around = Region(left, top, box.x + box.width + margin - left, box.y + box.height + margin - top)
    return decode_item(replace(image, region=around)).pixels
