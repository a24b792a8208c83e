"""Where labels are kept: a folder with a file for each image, or a COCO JSON."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations import coco, data_yaml, lines, voc
from stylediff.data.annotations.data_yaml import ClassList
from stylediff.data.annotations.labels import Box, Labels, read_text
from stylediff.data.annotations.layout import Layout, stem, upward
from stylediff.data.decoded import UnreadableImage
from stylediff.data.folders import has_image_suffix

Parser = Callable[[str], Labels]

_PARSERS: list[tuple[str, str, Parser]] = [
    ("Pascal VOC", ".xml", voc.parse),
    ("KITTI", ".txt", lines.parse_kitti),
    ("YOLO", ".txt", lines.parse_yolo),
]
_CLASS_FILES = "classes.txt", "_darknet.labels", ".names"
_FILES_TRIED = 20


@dataclass(frozen=True, eq=False)
class Place:
    """A folder of label files, or a COCO JSON. `entries` read each image's labels, by a key that the format defines."""

    path: str
    format: str
    entries: dict[str, Callable[[], Labels]] = field(repr=False)
    classes: ClassList | None = None
    orphans: int = 0

    def key(self, image: str) -> str:
        return image if self.format == "COCO" else stem(image)


def coco_place(layout: Layout, path: str) -> Place:
    content = coco.load(path, layout)
    entries: dict[str, Callable[[], Labels]] = {}
    for file, labels in content.images:
        entries.setdefault(file, partial(_given, labels))
    return Place(path, "COCO", entries, orphans=content.orphans)


def folder_places(layout: Layout, source: str, folder: str, root: str) -> list[Place]:
    """One for each format that the folder holds. `root` is the folder that also holds the images."""
    places = []
    for name, suffix, parse in _PARSERS:
        files = [file for file in layout.files(folder, suffix) if not file.lower().endswith(_CLASS_FILES)]
        if has_boxes(Place(folder, name, _entries(files, parse))):
            classes = _class_list(layout, source, folder, root) if name == "YOLO" else None
            named = partial(lines.parse_yolo, names=classes.names, keypoints=classes.keypoints) if classes else parse
            places.append(Place(folder, name, _entries(files, named), classes))
    return places


def _class_list(layout: Layout, source: str, labels: str, root: str) -> ClassList | None:
    if data_yaml.accepts(source):
        return data_yaml.class_list(source)
    folders = [each for each in upward(labels) if len(each) >= len(os.path.dirname(root))]
    kinds = ("data.yaml", "dataset.yaml"), data_yaml.SUFFIXES, _CLASS_FILES
    for file in (file for kind in kinds for folder in folders for file in layout.files(folder, *kind)):
        with suppress(StyleDiffError):
            if classes := data_yaml.class_list(file):
                return classes
    return None


def _given(labels: Labels) -> Labels:
    return labels


def _entries(files: list[str], parse: Parser) -> dict[str, Callable[[], Labels]]:
    def read(file: str) -> Labels:
        return parse(read_text(file))

    # Some tools add their suffix to the image's own.
    return {stem(stem(file)) if has_image_suffix(stem(file)) else stem(file): partial(read, file) for file in files}


def has_boxes(place: Place) -> bool:
    """Among the first files that are not empty. Captions and lists of files are not labels."""

    def contents() -> Iterator[list[Box | str]]:
        for read in place.entries.values():
            try:
                yield read().boxes
            except UnreadableImage as reason:
                yield [str(reason)]

    return any(isinstance(box, Box) for boxes in islice(filter(None, contents()), _FILES_TRIED) for box in boxes)
