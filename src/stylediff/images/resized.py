"""A set of images seen at another size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image

from stylediff.images.decode import decode_picture
from stylediff.images.picture import Picture
from stylediff.images.sources import Listing, list_images


@dataclass(frozen=True, eq=False)
class _Resized:
    pictures: Sequence[Picture]
    size: tuple[int, int]

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, index: int) -> Image.Image:
        return decode_picture(self.pictures[index]).pixels.resize(self.size, Image.Resampling.BICUBIC)


def resized(listing: Listing, size: tuple[int, int]) -> Listing:
    """Stretched to this width and height as they are read. They keep their names."""
    return replace(listing, pictures=list_images(_Resized(listing.pictures, size)).pictures, original=listing)
