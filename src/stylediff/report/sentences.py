"""The wording that the terminal, the page and the JSON share."""

from collections.abc import Iterable

from stylediff.base.options import option
from stylediff.embedding.embedded import CountedSet
from stylediff.tasks.compare.results import Diff, Finding
from stylediff.tasks.select.results import Cover


def percent(share: float) -> str:
    """With a decimal only where rounding would say "none" or "all" and be wrong."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def p_value(finding: Finding) -> str:
    if finding.p_value is None:
        return "untested"
    if not finding.significant:
        return "not significant"
    return "p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.3f}"


def many_skipped(side: CountedSet) -> bool:
    """Enough to bias the result."""
    return len(side.skipped) >= 0.05 * (len(side) + len(side.skipped)) > 0


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def claim(finding: Finding) -> str:
    def more_side_first(of_a: str, of_b: str) -> tuple[str, str]:
        return (of_b, of_a) if finding.more_in == "b" else (of_a, of_b)

    more, other = more_side_first("A", "B")
    larger, smaller = more_side_first(percent(finding.share_a.value), percent(finding.share_b.value))
    shares = f"about {larger} of its images, against {smaller} in {other}"
    if finding.shape == "spread":
        name = quoted([finding.name]) if finding.named else "a way that has no name"
        return f"{more} varies more in {name}. The extremes are {shares}."
    if finding.typical:
        high, low = more_side_first(*finding.typical)
        return f"The sets differ in {finding.name}: typically {high} in {more}, against {low} in {other}."
    name = f"of something like {quoted([finding.name])}" if finding.poor_match else quoted([finding.name])
    return f"{more} has more {name if finding.named else 'of something with no name'}: {shares}."


def remarks(finding: Finding) -> list[str]:
    said = []
    if finding.related:
        lead = "It moves together with" if finding.named else "Judge it by the pictures. The nearest phrases are"
        said.append(f"{lead} {quoted(finding.related)}.")
    if finding.opposite:
        said.append(f"The other set has more {quoted(finding.opposite)}.")
    if finding.poor_match:
        said.append("The phrase fits these images only loosely, so check the pictures.")
    if finding.goes_with:
        said.append(f"It goes with {quoted([finding.goes_with])}, which may be its cause.")
    return said


def diff_headline(diff: Diff) -> str:
    if diff.verdict == "differs":
        return (
            claim(diff.findings[0])
            if diff.rank != "paper"
            else f"The largest distance is on {quoted([diff.findings[0].name])}."
        )
    return "No difference found." if diff.verdict == "same" else "Inconclusive: too few independent images."


POOR_FIT = (
    "The model does not fit these images: its reconstructions do not look like them, so its channels may mean little "
    "here. Train for longer, use a model of this kind of image with the same alignment, or use the default space."
)


def diff_notes(diff: Diff) -> list[str]:
    notes = []
    if diff.rank == "paper":
        notes.append("These are the paper's top axes by distance: untested, and not merged.")
    if diff.verdict != "differs":
        notes.append(_detectable(diff))
    elif diff.explained is not None:
        notes.append(f"The content findings explain about {diff.explained:.0%} of what tells the sets apart.")
    if diff.not_shown:
        notes.append(f"{diff.not_shown} more found; raise {option('top')} to see them.")
    if diff.searched != (len(diff.a), len(diff.b)):
        notes.append(f"The search used {diff.searched[0]:,} random images of A and {diff.searched[1]:,} of B.")
    if diff.independent != diff.searched:
        advice = f" {option('group_by', 'none')} counts every image." if diff.verdict == "inconclusive" else ""
        counts = f"{diff.independent[0]:,} independent images in A and {diff.independent[1]:,} in B"
        notes.append(f"Near-duplicates and groups count once, which leaves {counts}.{advice}")
    if diff.in_both:
        notes.append(f"Images of B that are also in A, or nearly so: {len(diff.in_both):,}.")
    return notes


def _detectable(diff: Diff) -> str:
    limits = diff.sensitivity
    if limits.share_gap >= 1:
        return "Sets this small could miss even an attribute that all of one has and the other lacks."
    rare = (
        f", or a distinct kind of image in {percent(limits.rare_share)} of one set only"
        if limits.rare_share < limits.share_gap
        else ""
    )
    return (
        f"Sets this size would show a clearly visible attribute whose share differs by {100 * limits.share_gap:.0f} "
        f"points{rare}. A distance below {limits.distance:.2g} could go unnoticed."
    )


def cover_headline(cover: Cover) -> str:
    distance = cover.distance
    return (
        f"Adding {len(cover.picks):,} picked images takes the distance from {distance.before:.3f} to "
        f"{distance.after:.3f}; as many random ones give {distance.after_random:.3f}."
    )
