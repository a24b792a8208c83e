"""Finds the labels of a table's images, from where those images are."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from stylediff.base.errors import StyleDiffError
from stylediff.data.annotations import coco
from stylediff.data.annotations.data_yaml import ClassList
from stylediff.data.annotations.layout import Layout, stem, upward
from stylediff.data.annotations.places import Place, coco_place, folder_places, has_boxes
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import Table
from stylediff.data.storage import absolute, is_remote


@dataclass(frozen=True, eq=False)
class LabelIndex:
    """For each image's file, the place of its labels and its key there, which that place may lack.

    `unmatched` are the labels that have no image in the set's folders. Class numbers without names take the
    `borrowed` ones, which the rest of the labels use.
    """

    images: dict[str, tuple[Place, str]]
    unmatched: dict[Place, list[str]]
    borrowed: ClassList | None = None

    def places(self, table: Table) -> list[Place]:
        """Of the table that was indexed, or of a part of it."""
        found = (self.images.get(table.name_of(row)) for row in range(len(table)))
        return list(dict.fromkeys(place for place, _ in filter(None, found)))


def find_labels(tables: Sequence[Table]) -> list[LabelIndex]:
    """Of sets whose classes are to be compared. Quick: it reads no image, and only a few label files."""
    indexes = list(map(_index, tables))
    places = [place for index, table in zip(indexes, tables, strict=True) for place in index.places(table)]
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
    return LabelIndex(images, {place: list(finder.unmatched(place)) for place in finder.used})


class _Finder:
    def __init__(self, source: str) -> None:
        self._layout, self._source = Layout(), absolute(source)
        self._source_is_coco = coco.accepts(self._source)
        self._coco, self._per_image = (
            cache(partial(coco_place, self._layout)),
            cache(partial(folder_places, self._layout, self._source)),
        )
        self._places = cache(self._places_for)
        self.used: dict[Place, set[str]] = {}

    def match(self, folder: str, paths: dict[str, str]) -> dict[str, tuple[Place, str]]:
        places, matched = self._places(folder), {}
        for file, path in paths.items() if places else ():
            place = next((each for each in places if each.key(path) in each.entries), places[0])
            matched[file] = place, place.key(path)
            self.used.setdefault(place, set()).add(folder)
        return matched

    def match_linked(self, paths: dict[str, str]) -> dict[str, tuple[Place, str]]:
        """A split is often a folder of links to the images."""
        targets = {file: os.path.realpath(path) for file, path in paths.items() if not is_remote(path)}
        matches = (self.match(os.path.dirname(path), {file: path}) for file, path in targets.items())
        return {file: found for match in matches for file, found in match.items()}

    def unmatched(self, place: Place) -> Iterator[str]:
        there = {place.key(image) for folder in self.used[place] for image in self._images(folder)}
        for key in place.entries:
            # A COCO JSON may describe other folders too. As a source, its missing images are skipped ones.
            if key not in there and not (place.format == "COCO" and self._layout.has(key)):
                yield key if place.format == "COCO" else os.path.join(place.path, key)

    def _images(self, folder: str) -> list[str]:
        return list(filter(has_image_suffix, self._layout.files(folder, "")))

    def _places_for(self, folder: str) -> list[Place]:
        """One folder of label files, or any number of COCO files."""
        if self._source_is_coco:
            if not has_boxes(place := self._coco(self._source)):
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
                if left and not left.isdisjoint((place := self._coco(file)).entries) and has_boxes(place):
                    places.append(place)
                    left -= place.entries.keys()
        return places if len(images) - len(left) > more_than else []


def _root(images: str, labels: str) -> str:
    return next(folder for folder in upward(images) if os.path.join(labels, "").startswith(os.path.join(folder, "")))
