"""From any mode, profile and transparency to opaque sRGB."""

import io
from contextlib import suppress
from functools import lru_cache

from PIL import Image, ImageCms, ImageStat

# A picture whose grey levels have a smaller standard deviation looks blank.
_FAINT = 5


def to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        image = _opaque(image.convert("RGBA"))
    if profile:
        image = image if image.mode in {"L", "RGB", "CMYK"} else image.convert("RGB")
        with suppress(ImageCms.PyCMSError):  # Viewers ignore a damaged profile too.
            return _to_srgb_transform(profile, image.mode).apply(image)
    return image.convert("RGB")


def _opaque(image: Image.Image) -> Image.Image:
    """Over white, unless that would hide the picture."""

    def over(colour: str) -> Image.Image:
        return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")

    def contrast(picture: Image.Image) -> float:
        return ImageStat.Stat(picture.convert("L")).stddev[0]

    if (faint := contrast(on_white := over("white"))) >= _FAINT:
        return on_white
    # Some programs leave alpha at zero, or keep a few stray values in it.
    unused = ImageStat.Stat(image.getchannel("A")).mean[0] < 0.1
    other = image.convert("RGB") if unused else over("black")
    return other if contrast(other) > max(_FAINT, 4 * faint) else on_white


@lru_cache(maxsize=32)
def _to_srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
