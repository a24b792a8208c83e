"""YOLO's data.yaml, which names the classes. It is also a source, of the images of all its splits."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations.labels import read_text
from stylediff.data.annotations.layout import Layout, as_given
from stylediff.data.decoded import UnreadableImage
from stylediff.data.entries import repeated_rows
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import LISTED_TWICE, Column, Item, Table
from stylediff.data.storage import absolute, is_file

SUFFIXES = ".yaml", ".yml"
_SPLITS = "train", "val", "valid", "test"


@dataclass(frozen=True)
class ClassList:
    """The `names` of YOLO's class numbers, from `file`. With `keypoints`, those follow each box."""

    file: str
    names: tuple[str, ...]
    keypoints: bool = False


def accepts(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and is_file(path) and not os.path.isdir(path)


def read(path: str, name: str) -> Table:
    content, layout, items, splits = _load(path), Layout(), list[Item](), list[str]()
    folder = os.path.dirname(absolute(path))
    stated = content.get("path")
    roots = [*([root] if stated and (root := _found(str(stated), [folder], layout)) else []), folder]
    for split in filter(content.get, _SPLITS):
        for entry in content[split] if isinstance(content[split], list) else [content[split]]:
            if (place := _found(str(entry), roots, layout)) is None:
                raise StyleDiffError(f"{path} gives {entry} for '{split}', which is not there. Correct or remove it.")
            files = list(_images(place, roots, layout))
            items += (Item(as_given(file, path)) for file in files)
            splits += [split] * len(files)
    if not items:
        raise StyleDiffError(f"{path} is not a YOLO data file: that gives images for 'train', 'val' or 'test'.")
    table = Table.of(name, items, {"split": Column.of(splits, "text")})
    return replace(table, excluded=dict.fromkeys(repeated_rows(items), LISTED_TWICE))


def class_list(path: str) -> ClassList | None:
    """From a YAML file, or a text file with a name a line. None if it has no names."""
    if not path.lower().endswith(SUFFIXES):
        lines = tuple(map(str.strip, _text(path).strip().splitlines()))
        return ClassList(path, lines) if lines else None
    content = _load(path)
    names = content.get("names")
    if isinstance(names, dict):
        # A number that the file skips has no name.
        last = min(max((int(key) for key in names if key.isdecimal()), default=-1), 10**5)
        names = [names.get(str(number), f"class {number}") for number in range(last + 1)]
    if not names or not isinstance(names, list):
        return None
    return ClassList(path, tuple(str(name).strip() for name in names), "kpt_shape" in content)


def _text(path: str) -> str:
    try:
        return read_text(path)
    except UnreadableImage as reason:
        raise StyleDiffError(f"Cannot read {path}: {reason}.") from None


def _load(path: str) -> dict[str, Any]:
    import yaml

    try:
        # This loader keeps every value as text, so a class may be called "no" or "010".
        content = yaml.load(_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise StyleDiffError(f"{path} is not valid YAML: {' '.join(str(error).split())}.") from None
    return (
        {key: value for key, value in content.items() if value not in ("null", "~")}
        if isinstance(content, dict)
        else {}
    )


def _found(entry: str, roots: list[str], layout: Layout) -> str | None:
    """Paths are often another machine's, or begin with a needless "..", so the longest end that is there counts."""
    parts = entry.replace("\\", "/").rstrip("/").split("/")
    ends = ["/".join(parts[start:]) for start in range(len(parts)) if parts[start] not in {"", ".", ".."}]
    # Within the data set first: "../train" may also be there, as a part of another one.
    tried = ["/".join(parts), *ends] if os.path.isabs(entry) else [*ends[:1], "/".join(parts), *ends[1:]]
    return next(filter(layout.has, (absolute(os.path.join(root, end)) for end in tried for root in roots)), None)


def _images(place: str, roots: list[str], layout: Layout) -> Iterator[str]:
    """Of a folder, or a list of paths."""
    if place.lower().endswith(".txt"):
        for line in filter(None, map(str.strip, _text(place).splitlines())):
            yield _found(line, [os.path.dirname(place), *roots], layout) or os.path.join(roots[0], line)
    else:
        yield from filter(has_image_suffix, layout.below(place))
