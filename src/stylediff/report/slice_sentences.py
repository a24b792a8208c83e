"""The wording of slices: errors, as people speak of them."""

from datetime import UTC, datetime

from stylediff.report.words import percent, quoted
from stylediff.tasks.compare.results import Diff, Finding, Measure, Slice


def title(measure: Measure) -> str:
    return "error rate" if measure.rate_of else f"mean {measure.column}"


def amount(measure: Measure, value: float, other: float | None = None) -> str:
    """With enough digits to tell it from the `other`."""
    if measure.is_time:
        return f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M}"
    if measure.rate_of:
        return f"{value:.1%}" if other is not None and percent(value) == percent(other) else percent(value)
    digits = next((count for count in range(3, 9) if other is None or f"{value:.{count}g}" != f"{other:.{count}g}"), 3)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 and digits <= len(f"{value:.0f}") else f"{value:.{digits}g}"


def amounts(part: Slice) -> tuple[str, str]:
    """In the slice, and on the images that it is compared with."""
    return amount(part.measure, part.value, part.expected), amount(part.measure, part.expected, part.value)


def headings(measure: Measure) -> list[str]:
    return ["Images", title(measure).capitalize(), "Others", *(["Of all error"] if measure.errors else [])]


def legend(diff: Diff) -> list[str]:
    """For the table of slices."""
    shown = any(finding.slice and finding.slice.measure.errors for finding in diff.all_reported)
    return ["“Of all error” is the part that would go if the slice did as well as the others."] * shown


def figures(part: Slice) -> list[str]:
    return [f"{part.images:,}", *amounts(part), *([percent(part.excess_share)] if part.measure.errors else [])]


def label(finding: Finding) -> str:
    rule = finding.slice.rule if finding.slice else "with"
    lacking = rule == "least" and not finding.name.startswith("low ")
    prefix = "without " if rule == "without" else "less " if lacking else ""
    return prefix + finding.name


def claim(finding: Finding, part: Slice) -> str:
    inside, outside = amounts(part)
    others = f"on other images with the same {quoted([finding.held])}" if finding.held else "elsewhere"
    others = others if finding.within is None else "on its other images"
    images = "one image" if part.images == 1 else f"{part.images:,} images"
    return f"{title(part.measure)} {inside} on the {images} {_which(finding, part)}, against {outside} {others}."


def _which(finding: Finding, part: Slice) -> str:
    name = quoted([finding.name.removeprefix("low ") if part.rule == "least" else finding.name])
    if part.rule == "unnamed":
        return "of a kind that no phrase describes"
    if part.rule in {"with", "without"}:
        return f"{part.rule} {name}"
    if part.rule == "extreme":
        return f"at either extreme of {name}"
    if finding.kind == "file":
        return f"with the {part.rule} {name}"
    return f"that lean {part.rule} toward {name}"


def remarks(finding: Finding, part: Slice) -> list[str]:
    said = []
    if part.measure.errors:
        said.append(f"If these did as well as the others, {percent(part.excess_share)} of all the error would go.")
    if part.typical:
        said.append("They are typically at {}, and the others at {}.".format(*part.typical))
    if finding.related and finding.mix:
        said.append(f"It is also {'worse' if part.measure.errors else 'higher'} with {quoted(finding.related)}.")
    elif finding.related:
        said.append(f"It goes with {quoted(finding.related)}.")
    return said


def no_slice(diff: Diff, measure: Measure) -> str:
    level = "higher" if measure.rate_of or measure.worse == "b" else "lower"
    return f"No {'other ' if diff.ignored else ''}kind of image has a clearly {level} {title(measure)}."


def overall(diff: Diff, measure: Measure) -> str:
    count = len(diff.a) + len(diff.b)
    said = f"The {title(measure)} of all {count:,} images is {amount(measure, measure.overall)}."
    if measure.rate_of:
        return f"{said} An error is {measure.column} = {measure.rate_of}."
    return f"{said} {'High' if measure.worse == 'b' else 'Low'} values count as errors." if measure.errors else said
