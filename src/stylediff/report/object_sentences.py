"""The wording of findings from labels, and of what became of the labels."""

from collections import Counter
from collections.abc import Iterable, Iterator

from stylediff.data.annotations.census import Account, Census, Fault
from stylediff.report.words import percent, quoted
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.objects import measures

# For each measure: its high end, its low end, what varies, and its unit.
_WAYS = {
    measures.SIZE: ("are larger", "are smaller", "size", " of the frame"),
    measures.SHAPE: ("are wider for their height", "are narrower for their height", "shape", ""),
    measures.ACROSS: ("lie further right", "lie further left", "horizontal position", " of the way across"),
    measures.DOWN: ("lie lower in the frame", "lie higher in the frame", "vertical position", " of the way down"),
}
_NAMES_LISTED = 5


def label_claim(finding: Finding, names: tuple[str, str]) -> str:
    """It always tells of the second side."""
    (a, b), more = names, finding.more_in == "b"
    of_a, of_b = finding.typical or (percent(finding.share_a.value), percent(finding.share_b.value))
    boxes = "boxes" if finding.within is None else f"{quoted([finding.within])} boxes"
    if finding.name == measures.ONE_SIDED:
        has, lacks, count = (b, a, of_b) if more else (a, b, of_a)
        return f"There are no {boxes} in {lacks}; {has} has {count} an image on average."
    if finding.name == measures.COUNT:
        return f"{b} has {'more' if more else 'fewer'} {boxes}: {of_b} an image on average, against {of_a} in {a}."
    if finding.name == measures.SHARE:
        return f"In {b}, {boxes} are a {'larger' if more else 'smaller'} share of all: {of_b}, against {of_a} in {a}."
    high, low, spread, unit = _WAYS[finding.name]
    figures = f"{of_b}{unit}, against {of_a} in {a}"
    if finding.shape == "spread":
        return f"In {b}, {boxes} vary {'more' if more else 'less'} in {spread}: the middle 80% are {figures}."
    allowing = ", allowing for their classes" if finding.within is None else ""
    pixels = "".join(f" ({each.b} px against {each.a})" for each in finding.measured)
    return f"In {b}, {boxes} {high if more else low}{allowing}: typically {figures}{pixels}."


def census_notes(census: Census) -> Iterator[str]:
    for side, account in ("A", census.a), ("B", census.b):
        yield from _account_notes(side, account)
    for side, own, other in ("A", 0, 1), ("B", 1, 0):
        if only := [f"“{each.name}” ({each.boxes[own]:,})" for each in census.classes if not each.boxes[other]]:
            yield f"Classes with boxes in {side} only: {_listed(only)}."
    compared = [each for each in census.classes if all(each.crops)]
    if not compared:
        yield "No crops were compared: no class is in enough independent images of both sets."
        return
    crops, boxes = (sum(sum(getattr(each, part)) for each in compared) for part in ("crops", "boxes"))
    how_many = f"all {boxes:,}" if crops == boxes else f"a random {crops:,} of the {boxes:,}"
    said = f"Compared as crops: {how_many} boxes of {_listed([f'“{each.name}”' for each in compared])}."
    left = len(census.classes) - len(compared)
    yield said + (f" The crops of {_counted(left, 'rarer class', 'rarer classes')} were not." if left else "")


def _account_notes(side: str, account: Account) -> Iterator[str]:
    names = f", named by {_listed(account.names_from)}" if account.names_from else ""
    yield (
        f"{side} has {_counted(account.boxes, 'box', 'boxes')} in {_counted(account.labelled_images, 'image')}: "
        f"{' and '.join(account.formats)} labels from {_listed(account.read_from)}{names}."
    )
    left_out = [
        (account.bad_boxes, _counted(len(account.bad_boxes), "bad box", "bad boxes") + _reasons(account.bad_boxes)),
        (account.crowds, _counted(account.crowds, "crowd or region to ignore", "crowds or regions to ignore")),
        (account.without_labels, _counted(len(account.without_labels), "image") + _reasons(account.without_labels)),
        (account.unmatched, f"the labels of {_counted(len(account.unmatched), 'image')} not found in its folders"),
    ]
    if parts := [text for present, text in left_out if present]:
        yield f"Left out of {side}'s objects: {'; '.join(parts)}."
    if account.backgrounds:
        images = _counted(account.backgrounds, "image")
        yield f"Taken to have no objects, as YOLO does: {images} of {side} without a label file."
    if account.rescaled:
        yield f"Boxes were scaled in {_counted(account.rescaled, 'image')} of {side} whose labels state another size."


def _counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def _reasons(faults: Iterable[Fault]) -> str:
    counts = Counter(fault.reason.partition(":")[0] for fault in faults).most_common()
    return " (" + ", ".join(reason if len(counts) == 1 else f"{reason}: {count:,}" for reason, count in counts) + ")"


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    rest = len(every) - _NAMES_LISTED
    return ", ".join(every[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
