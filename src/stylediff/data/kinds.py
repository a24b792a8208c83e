"""What a file is, by its name or its first bytes."""

import re
from typing import Literal

Kind = Literal["image", "video", "dicom", "parquet", "stack", "archive"]

# Raster formats only: Pillow hands some others to outside programs.
FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png .apng",
    "WEBP": ".webp",
    "TIFF": ".tif .tiff",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".ppm .pgm .pbm .pnm",
    "JPEG2000": ".jp2 .j2k",
    "AVIF": ".avif",
    "HEIF": ".heic .heif",
    "JPEG XL": ".jxl",
}
_KINDS: dict[Kind, str] = {
    "image": " ".join(FORMATS.values()),
    "video": ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .m2ts .wmv .flv .3gp .ogv .mxf .h264 .h265 .hevc",
    "dicom": ".dcm .dicom .ima",
    "parquet": ".parquet",
    "stack": ".npy .npz",
    "archive": ".zip .tar .tar.gz .tgz",
}
_UNSUPPORTED = {
    "camera raw": ".cr2 .cr3 .crw .nef .nrw .arw .sr2 .dng .raf .orf .rw2 .pef .srw .x3f .raw",
    "high dynamic range": ".exr .hdr .pfm",
    "vector graphics": ".svg .eps .ai .emf .wmf",
    "layered graphics": ".psd .psb .xcf .kra",
    "medical volume": ".nii .nii.gz .mha .mhd .nrrd .mgz",
    "microscope": ".svs .ndpi .czi .nd2 .lif .lsm .mrxs .scn",
    "astronomy": ".fits .fit",
    "bitmap": ".tga .ico .icns .pcx .dds .qoi .sgi .xpm .xbm .jxr .wdp .bpg",
    "packed data set": ".tfrecord .tfrecords .arrow .mdb .rec .hdf5",
    "archive": ".7z .rar .tar.bz2 .tar.xz .tar.zst",
}
_KIND_OF = {suffix: kind for kind, suffixes in _KINDS.items() for suffix in suffixes.split()}
_UNSUPPORTED_AS = {suffix: kind for kind, suffixes in _UNSUPPORTED.items() for suffix in suffixes.split()}
_COMPRESSIONS = frozenset({"gz", "bz2", "xz", "zst"})

HEAD_BYTES = 400
JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_SIGNATURES: dict[Kind, bytes] = {
    # Old files have no preamble, and start with their first tag.
    "dicom": rb".{128}DICM|[\x02\x08]\0[\0-\x16]\0(UL|OB|CS|UI|.\0\0\0)",
    # Not TIFF's, which cameras' raw files share.
    "image": rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|....ftyp(heic|avif)",
    "video": rb"....ftyp(iso|mp4|qt  )|RIFF....AVI |G.{187}G.{187}G",
}
_IMPOSTORS = {
    rb"version https://git-lfs": "a Git LFS pointer and not the file itself; run: git lfs pull",
    rb"/annex/objects/": "a git-annex pointer and not the file itself; run: git annex get",
    rb"(?i)\s*<(!doctype html|html)": "not an image but a web page; download it again",
    rb"%PDF": "not an image but a PDF document",
}


def split_query(path: str) -> tuple[str, str]:
    """A web address may end in a query, such as a signature."""
    name, mark, query = path.partition("?") if path.startswith(("http://", "https://")) else (path, "", "")
    return name, mark + query


def suffix_of(path: str) -> str:
    """In lower case. Not by `os.path.splitext`, which would double the time to list a large folder."""
    stem, dot, suffix = split_query(path)[0][-24:].lower().rpartition(".")
    if not dot or "/" in suffix or "\\" in suffix:
        return ""
    return f"{stem[-4:]}.{suffix}" if suffix in _COMPRESSIONS and stem.endswith((".tar", ".nii")) else dot + suffix


def kind_by_name(path: str) -> Kind | None:
    return _KIND_OF.get(suffix_of(path))


def kind_by_content(content: bytes) -> Kind | None:
    return next((kind for kind, pattern in _SIGNATURES.items() if re.match(pattern, content, re.DOTALL)), None)


def unsupported(path: str) -> str | None:
    """The reason to skip a file that holds pictures in a form that is not read."""
    if (kind := _UNSUPPORTED_AS.get(suffix := suffix_of(path))) is None:
        return None
    advice = "unpack it" if kind == "archive" else "export its pictures as PNG, JPEG or TIFF"
    return f"{suffix} {kind} files are not read; {advice}"


def impostor(head: bytes) -> str | None:
    """What a file is, if it is one of the things that often stand in another's place."""
    return next(
        (what for pattern, what in _IMPOSTORS.items() if re.match(pattern, head)), None if head else "empty file"
    )
