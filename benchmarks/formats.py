"""Every file of a folder of sample formats, against its picture in other lossless containers."""

import tempfile
from pathlib import Path

from common import arguments, print_row

import stylediff
from stylediff.data.decode import decode_item
from stylediff.data.items import Item

if __name__ == "__main__":
    for folder in arguments(__doc__).folders:
        originals = stylediff.embed(folder)
        print_row("read", len(originals), "skipped", len(originals.skipped))
        for suffix in ".png", ".tif", ".bmp":
            with tempfile.TemporaryDirectory() as work:
                copies = [Path(work, f"{row}{suffix}") for row in range(len(originals))]
                for path, copy in zip(originals.paths, copies, strict=True):
                    decode_item(Item(path)).pixels.save(copy)
                cosines = (stylediff.embed(copies).vectors * originals.vectors).sum(axis=1)
            # A large JPEG is decoded at a reduced size, and its copy is not.
            jpeg = originals.properties["format"] == b"JPEG"
            print_row(suffix, "least cosine", float(cosines[~jpeg].min()), "from JPEG", float(cosines[jpeg].min()))
