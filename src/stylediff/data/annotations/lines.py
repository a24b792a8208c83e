"""YOLO and KITTI: a text file for each image, with a line for each object."""

from collections.abc import Sequence

from stylediff.data.annotations.labels import MALFORMED, OUTSIDE, Box, Labels

# After the class: truncation, occlusion, an angle, the box, and seven numbers in three dimensions.
_KITTI_NUMBERS = 14
# Rounding and careless clicks put fractions a little past 1.
_LARGEST_FRACTION = 1.5


def parse_kitti(text: str) -> Labels:
    return Labels([_kitti_box(line.split()) for line in text.splitlines() if line.strip()])


def parse_yolo(text: str, names: Sequence[str] = (), keypoints: bool = False) -> Labels:
    """An outline or a turned box stands for the upright box around it."""
    lines = filter(None, (line.partition("#")[0].split() for line in text.splitlines()))
    return Labels([_yolo_box(words, names, keypoints) for words in lines], relative=True)


def _kitti_box(words: list[str]) -> Box | str:
    # A name may hold spaces, and a score may follow the numbers.
    start = next((place for place in range(1, len(words)) if _numbers(words[place:])), len(words))
    numbers = _numbers(words[start:])
    if len(numbers) - _KITTI_NUMBERS not in {0, 1} or max(numbers[3:7]) <= _LARGEST_FRACTION:
        return MALFORMED
    return Box(" ".join(words[:start]), *numbers[3:7])


def _yolo_box(words: list[str], names: Sequence[str], keypoints: bool) -> Box | str:
    number, *values = _numbers(words) or [-1.0]
    if len(values) < 4 or number < 0 or not number.is_integer():
        return MALFORMED
    label = names[int(number)] if number < len(names) else int(number)
    if len(values) >= 6 and len(values) % 2 == 0 and not keypoints and max(values) <= _LARGEST_FRACTION:
        return Box(label, min(values[0::2]), min(values[1::2]), max(values[0::2]), max(values[1::2]))
    x, y, width, height = values[:4]
    if max(values[:4]) > _LARGEST_FRACTION:
        return OUTSIDE
    return Box(label, x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _numbers(words: list[str]) -> list[float]:
    """None unless all are numbers. Some tools write a decimal comma."""
    try:
        return [float(word.replace(",", ".")) for word in words]
    except ValueError:
        return []
