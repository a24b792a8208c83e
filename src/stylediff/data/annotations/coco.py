"""COCO JSON: one file with the boxes of many images. It is also a source, of the images that it lists."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations.labels import CROWD, MALFORMED, Box, Labels, read_text, stated_size
from stylediff.data.annotations.layout import IMAGE_FOLDER, LABEL_FOLDER, Layout, as_given, stem
from stylediff.data.decoded import UnreadableImage
from stylediff.data.entries import repeated_rows
from stylediff.data.items import LISTED_TWICE, Item, Table
from stylediff.data.storage import absolute

_LISTS_IMAGES = re.compile(r'\s*\{.*?"images"\s*:\s*\[\s*\{', re.DOTALL)


@dataclass(frozen=True)
class Coco:
    """`images` are each one's path and labels. `orphans` counts the boxes of images that are not listed."""

    images: list[tuple[str, Labels]]
    orphans: int


def accepts(path: str) -> bool:
    """Any other JSON may be a list of images."""
    try:
        return path.lower().endswith(".json") and bool(_LISTS_IMAGES.match(read_text(path)))
    except UnreadableImage:
        return False


def read(path: str, name: str) -> Table:
    items = [Item(as_given(file, path)) for file, _ in load(absolute(path), Layout()).images]
    return replace(Table.of(name, items), excluded=dict.fromkeys(repeated_rows(items), LISTED_TWICE))


def load(path: str, layout: Layout) -> Coco:
    try:
        content = json.loads(read_text(path), object_hook=_without_outline)
    except (UnreadableImage, ValueError, RecursionError) as error:
        raise StyleDiffError(f"{path} cannot be read as COCO JSON: {error}.") from None
    try:
        return _coco(content, path, layout)
    except (AttributeError, KeyError, TypeError):
        raise StyleDiffError(
            f"{path} is JSON, but not COCO's: that has a list of 'images', each with an 'id' and a 'file_name'."
        ) from None


def mentions(file: str, folder: str) -> bool:
    """Whether the file is named after the folder, as instances_val2017.json is after val2017 and val."""
    return bool(re.search(rf"(?<![a-z]){re.escape(os.path.basename(folder))}(?![a-z])", stem(file), re.IGNORECASE))


def _without_outline(record: dict[str, Any]) -> dict[str, Any]:
    """Outlines would take most of the memory."""
    record.pop("segmentation", None)
    return record


def _coco(content: Any, path: str, layout: Layout) -> Coco:
    classes = {str(each["id"]): str(each["name"]).strip() for each in content.get("categories") or ()}
    boxes: dict[str, list[Box | str]] = {str(image["id"]): [] for image in content["images"]}
    orphans = 0
    for record in content.get("annotations") or content.get("annotation") or ():
        if (own := boxes.get(str(record.get("image_id")))) is None:
            orphans += 1
        else:
            own.append(_box(record, classes))
    if len(boxes) < len(content["images"]):
        repeated = Counter(str(image["id"]) for image in content["images"]).most_common(1)[0][0]
        raise StyleDiffError(f"{path} gives several images the id {repeated}, so their boxes cannot be told apart.")
    labels = [
        Labels(boxes[str(image["id"])], stated_size(image.get("width"), image.get("height")))
        for image in content["images"]
    ]
    # LVIS gives only an address, which ends in the file's name.
    names = [image.get("file_name") or image.get("filename") or image["coco_url"] for image in content["images"]]
    files = _located([name.replace("\\", "/") for name in names], path, layout)
    return Coco(list(zip(files, labels, strict=True)), orphans)


def _box(record: dict[str, Any], classes: dict[str, str]) -> Box | str:
    if record.get("iscrowd") in (1, "1"):
        return CROWD
    try:
        x, y, width, height = map(float, record["bbox"])
        return Box(classes.get(str(record["category_id"])) or int(record["category_id"]), x, y, x + width, y + height)
    except (KeyError, TypeError, ValueError, OverflowError):
        return MALFORMED


def _located(names: list[str], path: str, layout: Layout) -> list[str]:
    """The file does not say which folder its names start from, and they often hold folders of another machine."""
    as_written = [name if os.path.isabs(name) else name.removeprefix("./") for name in names]
    options = []
    for folder in _image_folders(path, layout):
        for forms in as_written, list(map(os.path.basename, names)):
            # Without their folders, the names of two images may be one.
            if len(set(forms)) == len(set(names)):
                files = (os.path.join(folder, form) for form in forms)
                found = {row: absolute(file) for row, file in enumerate(files) if layout.has(file)}
                options += [(mentions(path, folder), found)] if found else []
    if names and not options:
        raise StyleDiffError(
            f"None of the images that {path} lists, such as {names[0]}, is beside it or in a folder next to it."
        )
    located: dict[int, str] = {}
    for _, found in sorted(options, key=lambda option: (not option[0], -len(option[1]))):
        # A folder that repeats names is another split, with other pictures.
        if located.keys().isdisjoint(found):
            located |= found
    usual = os.path.dirname(next(iter(located.values()), path))
    return [located.get(row) or os.path.join(usual, os.path.basename(name)) for row, name in enumerate(names)]


def _image_folders(path: str, layout: Layout) -> list[str]:
    own = os.path.dirname(path)
    parent = os.path.dirname(own)
    near = [own, *layout.folders(own)]
    # Any other folder next to the file's own may be another data set.
    apart = LABEL_FOLDER.fullmatch(os.path.basename(own))
    near += [parent, *(each for each in layout.folders(parent) if apart or _holds_images(each))]
    deeper = (each for folder in near[1:] if _holds_images(folder) for each in layout.folders(folder))
    within = (each for folder in near if mentions(path, folder) for each in layout.folders(folder, IMAGE_FOLDER))
    return list(dict.fromkeys([*near, *deeper, *within]))


def _holds_images(folder: str) -> bool:
    return bool(IMAGE_FOLDER.fullmatch(os.path.basename(folder)))
