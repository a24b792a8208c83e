"""Turns a folder, a list file, a CSV or a sequence into the images that it names."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.images.decode import SUFFIXES, Picture


@dataclass(frozen=True)
class Listing:
    """Images in the source's order, with a CSV's other columns."""

    pictures: Sequence[Picture]
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.pictures)


def list_images(source: PathLike | Iterable[PathLike | Image.Image]) -> Listing:
    if not isinstance(source, str | os.PathLike):
        return _from_sequence(source)
    path = Path(source).expanduser()
    if path.is_dir():
        listing = Listing(_walk(path))
    elif not path.exists():
        raise StyleDiffError(
            f"{path} does not exist. Give a folder of images, a list of paths, a CSV or a vector file."
        )
    elif path.suffix.lower() in SUFFIXES:
        raise StyleDiffError(f"{path} is a single image. Give the folder that holds the set.")
    else:
        listing = _from_table(path) if path.suffix.lower() in {".csv", ".tsv"} else _from_lines(path)
    if not listing.pictures:
        raise StyleDiffError(f"{path} has no images. Give a folder or list with JPEG, PNG, WebP, HEIC or TIFF files.")
    return listing


def _from_sequence(entries: Iterable[PathLike | Image.Image]) -> Listing:
    try:
        pictures = [entry if isinstance(entry, Image.Image) else os.fspath(entry) for entry in entries]
    except TypeError:
        raise StyleDiffError(
            "A source must be a path, a matrix of vectors, or a sequence of paths or images."
        ) from None
    if not pictures:
        raise StyleDiffError("The sequence has no images. Give at least one path or image.")
    return Listing(pictures)


def _walk(root: Path) -> list[str]:
    def refuse(error: OSError) -> None:
        raise StyleDiffError(f"Cannot list {error.filename}: {error.strerror}.")

    found: dict[str, str] = {}
    entered = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        real_folder = os.path.realpath(folder)
        if real_folder in entered:
            subfolders.clear()
            continue
        entered.add(real_folder)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            if not name.startswith(".") and os.path.splitext(name)[1].lower() in SUFFIXES:
                path = os.path.join(folder, name)
                target = os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder, name)
                found.setdefault(target, path)
    return list(found.values())


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise StyleDiffError(f"{path} is not UTF-8 text. If it lists images, save it as UTF-8.") from None


def _beside(list_file: Path, entries: Iterable[str]) -> list[str]:
    folder = os.path.dirname(list_file)
    return [os.path.join(folder, entry) for entry in entries]


def _from_lines(path: Path) -> Listing:
    return Listing(_beside(path, filter(None, map(str.strip, _read_text(path).split("\n")))))


def _from_table(path: Path) -> Listing:
    text = _read_text(path)
    for delimiter in ",;\t":
        try:
            table = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter)]
        except csv.Error as error:
            raise StyleDiffError(f"{path} is not a valid CSV: {error}.") from None
        header, *rows = [row for row in table if any(row)] or [[]]
        header = [name.lower() for name in header]
        if "file" in header:
            break
    else:
        raise StyleDiffError(f"{path} needs a first row of column names, one of them 'file'.")
    records = [record for row in rows if (record := dict(zip(header, row, strict=False))).get("file")]
    columns = {name: [record.get(name, "") for record in records] for name in header if name}
    return Listing(_beside(path, columns.pop("file")), columns)
