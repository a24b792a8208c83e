"""Accounts for every file that a folder, pattern or archive holds: it is used, set aside or skipped."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from stylediff.base.threads import threaded_map
from stylediff.data.companions import companions
from stylediff.data.decoded import UnreadableImage
from stylediff.data.entries import repeated_rows
from stylediff.data.folders import is_clutter
from stylediff.data.items import Item, Table
from stylediff.data.kinds import Kind, kind_by_content, kind_by_name, split_query, suffix_of, unsupported
from stylediff.data.storage import member_path, open_archive, read_file, read_head, true_reason

HIDDEN = "hidden or system file"

_NOT_OPENED = {
    "label or text file": ".txt .xml .json .jsonl .yaml .yml .csv .tsv .cls .md .ini .cfg .toml .names .geojson .xmp",
    # These would pass for images.
    "backup or unfinished file": ".bak .orig .tmp .part .crdownload",
    "thumbnail": ".thm .lrv",
}
_ASIDE_AS = {suffix: kind for kind, suffixes in _NOT_OPENED.items() for suffix in suffixes.split()}
_CAMERA_PHOTOS = frozenset({".jpg", ".jpeg", ".heic"})
_LIVE_PHOTO = re.compile(r"IMG_.*\.mov", re.IGNORECASE)
_DEEPEST = 4


def table_of_files(name: str, files: Sequence[str], hidden: int = 0, may_repeat: bool = True) -> Table:
    """Clips and other files of many images are still whole. `hidden` counts the clutter left out of `files`."""
    inventory = _Inventory()
    inventory.aside[HIDDEN] += hidden
    inventory.add(files, may_repeat)
    inventory.set_companions_aside()
    kept = list(inventory.kept)
    excluded = {row: inventory.reasons[file] for row, file in enumerate(kept) if file in inventory.reasons}
    return replace(Table.of(name, list(map(Item, kept))), excluded=excluded, set_aside=dict(+inventory.aside))


def kind_of(path: str) -> Kind | None:
    """By its first bytes if its name does not say, as with files that a scraper or a scanner saved."""
    if (kind := kind_by_name(path)) or unsupported(path) or _known_aside(path):
        return kind
    with suppress(UnreadableImage):
        return kind_by_content(read_head(path))
    return None


class _Inventory:
    """A file that is `kept` and has no kind is skipped, for one of the `reasons`."""

    def __init__(self) -> None:
        self.kept: dict[str, Kind | None] = {}
        self.reasons: dict[str, str] = {}
        self.aside = Counter[str]()

    def add(self, files: Sequence[str], may_repeat: bool, depth: int = 0) -> None:
        kinds = {file: kind_by_name(file) for file in files}
        unnamed = [file for file, kind in kinds.items() if not kind and not _known_aside(file)]
        kinds |= zip(unnamed, threaded_map(kind_of, unnamed), strict=True)
        if may_repeat:
            pictured = [file for file, kind in kinds.items() if kind]
            for row in repeated_rows(list(map(Item, pictured))):
                del kinds[pictured[row]]
                self.aside["repeated link"] += 1
        loose: dict[str, list[str]] = defaultdict(list)
        for file in kinds if "archive" in kinds.values() else ():
            loose[_base_name(file)].append(file)
        for file, kind in kinds.items():
            if kind == "archive":
                self._add_archive(file, loose, depth)
            elif kind:
                self.kept[file] = kind
            elif reason := unsupported(file):
                self._skip(file, reason)
            else:
                named = f"{suffix_of(file)} file" if suffix_of(file)[1:2].isalpha() else "other file"
                self.aside[_known_aside(file) or named] += 1

    def set_companions_aside(self) -> None:
        images = [file for file, kind in self.kept.items() if kind == "image"]
        kinds = companions(images)
        others = len(images) < len(self.kept)
        photos = {_stem(file) for file in images if others and suffix_of(file) in _CAMERA_PHOTOS}
        pictured = not {"image", "video", "dicom", "parquet"}.isdisjoint(self.kept.values())
        for file, kind in self.kept.items():
            if kind == "stack" and pictured:
                kinds[file] = "NumPy file"
            elif kind == "video" and _LIVE_PHOTO.fullmatch(_base_name(file)) and _stem(file) in photos:
                kinds[file] = "live photo clip"
            elif "camera raw" in self.reasons.get(file, "") and _stem(file) in photos:
                kinds[file] = "raw original"
        clips = {_stem(file) for file, kind in self.kept.items() if kind == "video" and file not in kinds}
        kinds |= {file: "thumbnail" for file in images if clips and _stem(file) in clips}
        for file, name in kinds.items():
            del self.kept[file]
            self.aside[name] += 1

    def _add_archive(self, path: str, loose: dict[str, list[str]], depth: int) -> None:
        if depth == _DEEPEST:
            return self._skip(path, f"more than {_DEEPEST} archives deep")
        try:
            archive = open_archive(path)
        except Exception as error:  # Each kind of archive has errors of its own.
            cause = getattr(error, "strerror", None) or "an archive that is damaged or cut short"
            return self._skip(path, true_reason(path, cause))
        members = [member_path(path, name) for name in sorted(archive.members) if not is_clutter(name)]
        if _is_unpacked([member for member in members if kind_by_name(member)], loose):
            self.aside["already unpacked archive"] += 1
        else:
            self.aside.update({HIDDEN: len(archive.members) - len(members), "repeated link": archive.links})
            self.add(members, may_repeat=False, depth=depth + 1)
        return None

    def _skip(self, file: str, reason: str) -> None:
        self.kept[file], self.reasons[file] = None, reason


def _is_unpacked(members: list[str], loose: dict[str, list[str]]) -> bool:
    """Every member has a loose file of its name, and the first and last have one of their content."""
    if members and all(_base_name(member) in loose for member in members):
        with suppress(UnreadableImage):
            return all(read_file(each) in map(read_file, loose[_base_name(each)]) for each in (members[0], members[-1]))
    return False


def _known_aside(path: str) -> str | None:
    if _base_name(path) == "DICOMDIR":
        return "DICOM index file"
    return _ASIDE_AS.get(".bak" if path.endswith("~") else suffix_of(path))


def _base_name(path: str) -> str:
    return os.path.basename(split_query(path)[0])


def _stem(path: str) -> str:
    return os.path.splitext(split_query(path)[0])[0]
