"""Flaws that viewers pass over, because the picture itself is whole."""

import io
import struct
import zlib

from PIL import JpegImagePlugin

_END_OF_JPEG = b"\xff\xd9"
_TEXT_CHUNKS = {b"tEXt", b"zTXt", b"iTXt"}


def repaired(content: bytes) -> bytes:
    if content.startswith(b"\x89PNG"):
        return _without_bad_chunks(content)
    if content.startswith(b"\xff\xd8") and _lacks_only_its_end(content):
        return content + _END_OF_JPEG
    return content


def _without_bad_chunks(content: bytes) -> bytes:
    """Text of any length, and optional chunks whose checksum is wrong."""
    kept, at = [content[:8]], 8
    while at + 12 <= len(content):
        length, name = struct.unpack_from(">I4s", content, at)
        chunk = content[at : (at := at + 12 + length)]
        optional = name[:1].islower()
        if not optional or (name not in _TEXT_CHUNKS and zlib.crc32(chunk[4:-4]).to_bytes(4) == chunk[-4:]):
            kept.append(chunk)
    return b"".join(kept)


def _lacks_only_its_end(content: bytes) -> bool:
    """If the picture is whole, then what follows it cannot change it."""
    endings = _END_OF_JPEG, b"\x5a\xa7" * 512 + _END_OF_JPEG
    return len({hash(JpegImagePlugin.JpegImageFile(io.BytesIO(content + ending)).tobytes()) for ending in endings}) == 1
