"""What a result keeps of two sets' labels: counts of what was used, and of what was not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """`image` is the one whose labels have it."""

    image: str
    reason: str


@dataclass(frozen=True)
class Account:
    """What became of a set's labels.

    Images `without_labels` are left out, but those that YOLO takes for `backgrounds` count as having no objects.
    `rescaled` images have another size than their labels state. `crowds` are regions and not single objects.
    """

    formats: tuple[str, ...]
    read_from: tuple[str, ...]
    names_from: tuple[str, ...]
    boxes: int
    labelled_images: int
    crowds: int
    rescaled: int
    backgrounds: int
    without_labels: tuple[Fault, ...]
    bad_boxes: tuple[Fault, ...]
    unmatched: tuple[str, ...]


@dataclass(frozen=True)
class ClassCount:
    """In A and in B: its boxes, and how many of them were compared as `crops`."""

    name: str
    boxes: tuple[int, int]
    crops: tuple[int, int]


@dataclass(frozen=True, repr=False)
class Census:
    a: Account
    b: Account
    classes: tuple[ClassCount, ...]
