"""Finds the labels of a table's images, from where those images are."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice

from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations import coco, data_yaml, lines, voc
from stylediff.data.annotations.data_yaml import ClassList
from stylediff.data.annotations.labels import Box, Labels, read_text
from stylediff.data.annotations.layout import Layout, stem, upward
from stylediff.data.decoded import UnreadableImage
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import Table
from stylediff.data.storage import absolute, is_remote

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


@dataclass(frozen=True, eq=False)
class LabelIndex:
    """For each image's file, the place of its labels and its key there, which that place may lack.

    `unmatched` are the labels that have no image in the set's folders. Class numbers without names take the
    `borrowed` ones, which the rest of the labels use.
    """

    images: dict[str, tuple[Place, str]]
    unmatched: tuple[str, ...]
    borrowed: ClassList | None = None

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(place for place, _ in self.images.values()))


def find_labels(tables: Sequence[Table]) -> list[LabelIndex]:
    """Of sets whose classes are to be compared. Quick: it reads no image, and only a few label files."""
    indexes = list(map(_index, tables))
    places = [place for index in indexes for place in index.places]
    numbered = [place for place in places if place.format == "YOLO" and not place.classes]
    if not numbered or not (named := [place for place in places if place not in numbered]):
        return indexes
    if len({place.classes and place.classes.names for place in named}) > 1 or not named[0].classes:
        raise StyleDiffError(
            f"The classes in {numbered[0].path} are numbers, and those in {named[0].path} have names. Put a "
            "classes.txt beside the numbers, with a name a line."
        )
    return [replace(index, borrowed=named[0].classes) for index in indexes]


def _index(table: Table) -> LabelIndex:
    finder, by_folder = _Finder(table.name), dict[str, dict[str, str]]()
    for item in table.items or ():
        # A region or a frame is not what its file's labels describe.
        if item.file and item.name == item.file:
            path = absolute(item.file)
            by_folder.setdefault(os.path.dirname(path), {})[item.file] = path
    images: dict[str, tuple[Place, str]] = {}
    for folder, paths in by_folder.items():
        images |= finder.match(folder, paths) or finder.match_linked(paths)
    if not images:
        raise StyleDiffError(
            f"Found no labels for the images of {table.name}. Give a COCO JSON or a data.yaml as the source, or keep "
            "YOLO, Pascal VOC or KITTI files beside the images, or in a folder 'labels' or 'annotations' next to them."
        )
    return LabelIndex(images, tuple(finder.unmatched()))


class _Finder:
    def __init__(self, source: str) -> None:
        self._layout, self._source = Layout(), absolute(source)
        self._source_is_coco = coco.accepts(self._source)
        self._coco, self._per_image = cache(self._read_coco), cache(self._read_folder)
        self._places = cache(self._places_for)
        self._used: dict[Place, set[str]] = {}

    def match(self, folder: str, paths: dict[str, str]) -> dict[str, tuple[Place, str]]:
        places, matched = self._places(folder), {}
        for file, path in paths.items() if places else ():
            place = next((each for each in places if each.key(path) in each.entries), places[0])
            matched[file] = place, place.key(path)
            self._used.setdefault(place, set()).add(folder)
        return matched

    def match_linked(self, paths: dict[str, str]) -> dict[str, tuple[Place, str]]:
        """A split is often a folder of links to the images."""
        targets = {file: os.path.realpath(path) for file, path in paths.items() if not is_remote(path)}
        matches = (self.match(os.path.dirname(path), {file: path}) for file, path in targets.items())
        return {file: found for match in matches for file, found in match.items()}

    def unmatched(self) -> Iterator[str]:
        for place, folders in self._used.items():
            there = {place.key(image) for folder in folders for image in self._images(folder)}
            for key in place.entries:
                # A COCO JSON may describe other folders too. As a source, its missing images are skipped ones.
                if key not in there and not (place.format == "COCO" and self._layout.has(key)):
                    yield key if place.format == "COCO" else os.path.join(place.path, key)

    def _images(self, folder: str) -> list[str]:
        return list(filter(has_image_suffix, self._layout.files(folder, "")))

    def _places_for(self, folder: str) -> list[Place]:
        """One folder of label files, or any number of COCO files."""
        if self._source_is_coco:
            if not _has_boxes(place := self._coco(self._source)):
                raise StyleDiffError(f"{place.path} has no boxes. COCO's are a 'bbox' of x, y, width and height.")
            return [place]
        images, candidates = self._images(folder), list(dict.fromkeys(self._layout.label_folders(folder)))
        stems = set(map(stem, images))
        found = [place for each in candidates for place in self._per_image(each, _root(folder, each))]
        counts = [len(stems & place.entries.keys()) for place in found]
        most = max(counts, default=0)
        if 2 * most < len(stems) and (files := self._coco_files(folder, candidates, set(images), more_than=most)):
            return files
        # The nearest, unless it is a leftover that has few of the images.
        return [place for place, count in zip(found, counts, strict=True) if 2 * count > most][:1]

    def _coco_files(self, folder: str, candidates: list[str], images: set[str], more_than: int) -> list[Place]:
        near, stems = dict.fromkeys([*candidates, *upward(folder)[:3]]), set(map(stem, images))
        files = [file for each in near for file in self._layout.files(each, ".json") if stem(file) not in stems]
        # COCO's own folder also has captions and keypoints, for the same images.
        files.sort(key=lambda file: (not coco.mentions(file, folder), "instances" not in stem(file)))
        places, left = [], set(images)
        for file in files:
            with suppress(StyleDiffError):
                if left and not left.isdisjoint((place := self._coco(file)).entries) and _has_boxes(place):
                    places.append(place)
                    left -= place.entries.keys()
        return places if len(images) - len(left) > more_than else []

    def _read_coco(self, path: str) -> Place:
        content = coco.load(path, self._layout)
        entries: dict[str, Callable[[], Labels]] = {}
        for file, labels in content.images:
            entries.setdefault(file, partial(_given, labels))
        return Place(path, "COCO", entries, orphans=content.orphans)

    def _read_folder(self, folder: str, root: str) -> list[Place]:
        """A place for each format that it holds."""
        places = []
        for name, suffix, parse in _PARSERS:
            files = [file for file in self._layout.files(folder, suffix) if not file.lower().endswith(_CLASS_FILES)]
            if _has_boxes(Place(folder, name, _entries(files, parse))):
                classes = self._class_list(folder, root) if name == "YOLO" else None
                named = (
                    partial(lines.parse_yolo, names=classes.names, keypoints=classes.keypoints) if classes else parse
                )
                places.append(Place(folder, name, _entries(files, named), classes))
        return places

    def _class_list(self, labels: str, root: str) -> ClassList | None:
        if data_yaml.accepts(self._source):
            return data_yaml.class_list(self._source)
        folders = [each for each in upward(labels) if len(each) >= len(os.path.dirname(root))]
        kinds = ("data.yaml", "dataset.yaml"), data_yaml.SUFFIXES, _CLASS_FILES
        for file in (file for kind in kinds for folder in folders for file in self._layout.files(folder, *kind)):
            with suppress(StyleDiffError):
                if classes := data_yaml.class_list(file):
                    return classes
        return None


def _root(images: str, labels: str) -> str:
    return next(folder for folder in upward(images) if os.path.join(labels, "").startswith(os.path.join(folder, "")))


def _given(labels: Labels) -> Labels:
    return labels


def _entries(files: list[str], parse: Parser) -> dict[str, Callable[[], Labels]]:
    def read(file: str) -> Labels:
        return parse(read_text(file))

    # Some tools add their suffix to the image's own.
    return {stem(stem(file)) if has_image_suffix(stem(file)) else stem(file): partial(read, file) for file in files}


def _has_boxes(place: Place) -> bool:
    """Among the first files that are not empty. Captions and lists of files are not labels."""

    def contents() -> Iterator[list[Box | str]]:
        for read in place.entries.values():
            try:
                yield read().boxes
            except UnreadableImage as reason:
                yield [str(reason)]

    return any(isinstance(box, Box) for boxes in islice(filter(None, contents()), _FILES_TRIED) for box in boxes)
