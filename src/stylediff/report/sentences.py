"""The wording that the terminal, the page and the JSON share."""

from stylediff.base.options import option
from stylediff.embedding.embedded import CountedSet
from stylediff.grouping.groups import Reason
from stylediff.report import slice_sentences
from stylediff.report.object_sentences import census_notes, label_claim
from stylediff.report.words import percent as percent
from stylediff.report.words import quoted as quoted
from stylediff.tasks.compare.results import Diff, Finding, Share
from stylediff.tasks.select.results import Cover

HEAVY_OVERLAP = 0.1
_SIDES = "A", "B"
_GROUPED: dict[Reason, str] = {
    "given": "each patient or given group",
    "folders": "each sub-folder, because its images are alike",
    "column": "the images with one value of {column}, because they are alike",
    "frames": "each run of consecutive images, because they are alike",
    "parents": "the regions of one image",
    "near-duplicates": "near-duplicates",
}


def p_value(finding: Finding) -> str:
    if finding.p_value is None:
        return "untested"
    if not finding.significant:
        return "not significant"
    return "p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.3f}"


def many_skipped(side: CountedSet) -> bool:
    """Enough to bias the result."""
    return len(side.skipped) >= 0.05 * (len(side) + len(side.skipped)) > 0


def share_text(share: Share) -> str:
    return percent(share.value) if share else "-"


def claim(finding: Finding, names: tuple[str, str] = _SIDES) -> str:
    """`names` are the sides'."""
    said = slice_sentences.claim(finding, finding.slice) if finding.slice else _claim(finding, names)
    said = said[0].upper() + said[1:]
    if finding.stratum is not None and finding.kind != "label":
        return f"Within {quoted([finding.stratum])}: {said}"
    if finding.mix and not finding.slice:
        return f"The mix of {quoted([finding.mix])} differs. {said}"
    return f"At the same mix of {quoted([finding.held])}: {said}" if finding.held and not finding.slice else said


def _claim(finding: Finding, names: tuple[str, str]) -> str:
    if finding.kind == "label":
        return label_claim(finding, names)

    def more_side_first(of_a: str, of_b: str) -> tuple[str, str]:
        return (of_b, of_a) if finding.more_in == "b" else (of_a, of_b)

    (more, other), name = more_side_first(*names), quoted([finding.name])
    larger, smaller = more_side_first(share_text(finding.share_a), share_text(finding.share_b))
    # Columns are counted, and the rest is estimated.
    recorded = finding.kind == "column"
    images = "crops" if finding.of_boxes else "images"
    shares = f"{'' if recorded else 'about '}{larger} of its {images}, against {smaller} in {other}"
    if finding.kind == "health":
        return f"{more} has more {finding.name}: {larger} of its files, against {smaller} in {other}."
    if finding.poor_match:
        return f"Hardly any image of either set shows {name}."
    if finding.p_value is not None and not finding.significant:
        return f"No significant difference in {name}."
    if finding.shape == "degree":
        verb = "score higher on the axis" if finding.p_value is None else "lean more toward"
        if names != _SIDES:
            return f"The images of {more} {verb} {name} than those of {other}."
        return f"{more}'s {images} {verb} {name} than {other}'s."
    if finding.shape == "spread":
        return (
            f"{more} varies more in {name if finding.named else 'a way that has no name'}. The extremes are {shares}."
        )
    if finding.typical:
        high, low = more_side_first(*finding.typical)
        subject = name if recorded else finding.name
        return f"The sets differ in {subject}: typically {high} in {more}, against {low} in {other}."
    if recorded:
        return f"{more} has more images with {name}: {larger}, against {smaller} in {other}."
    if finding.examined:
        return f"{more} has more {name}: it is seen in {larger} of its images, against {smaller} in {other}."
    if finding.named:
        return f"{more} has more {name}: {shares}."
    if finding.look:
        return "The two sets have different looks, which no phrase describes. Compare the pictures."
    return f"{more} has more of a kind of image that no phrase describes: {shares}."


def remarks(finding: Finding) -> list[str]:
    said = ["It does not show in the other images."] if finding.held and finding.within is not None else []
    if finding.place:
        said.append(f"Where it is clearest, it keeps to the {finding.place} of the frame.")
    if finding.examined and finding.share_a and not finding.poor_match:
        said.append("It was looked for in each part of the frame. Small ones can be missed, so there may be more.")
    if finding.slice:
        return [*slice_sentences.remarks(finding, finding.slice), *said]
    if finding.look and finding.named:
        said.append("This is a change of look: nearly every image shows which set it is from.")
    if finding.shape == "degree":
        said.append("The images do not divide clearly into those with it and without, so there is no share.")
    if finding.related:
        said.append(f"The same set has more {quoted(finding.related)}.")
    if finding.opposite:
        said.append(f"The other set has more {quoted(finding.opposite)}.")
    if finding.measured and finding.kind != "label":
        said.append(f"With it, A and B differ in {measurements(finding)}.")
    if finding.goes_with:
        said.append(f"It goes with {quoted([finding.goes_with])}.")
    return said


def measurements(finding: Finding) -> str:
    def pair(of_a: str, of_b: str) -> str:
        unit = " " + of_b.partition(" ")[2]
        return f"{of_a.removesuffix(unit)} against {of_b}"

    return ", ".join(f"{each.name} ({pair(each.a, each.b)})" for each in finding.measured)


def diff_headline(diff: Diff) -> str:
    if is_heavy_overlap(diff):
        return f"The sets overlap. {_overlap(diff)}"
    if diff.verdict == "differs":
        first = diff.findings[0]
        return claim(first) if diff.rank != "paper" else f"The largest distance is on {quoted([first.name])}."
    return nothing_found(diff)


def nothing_found(diff: Diff) -> str:
    if diff.verdict == "inconclusive":
        return "Inconclusive: too few independent images."
    if diff.measure:
        return slice_sentences.no_slice(diff, diff.measure)
    return "No other difference found." if diff.ignored else "No difference found."


def is_heavy_overlap(diff: Diff) -> bool:
    in_a = len({path for path, _ in diff.in_both})
    return max(in_a / len(diff.a), len(diff.in_both) / len(diff.b)) >= HEAVY_OVERLAP


def _overlap(diff: Diff) -> str:
    count, share = len(diff.in_both), percent(len(diff.in_both) / len(diff.b))
    verb = "is" if count == 1 else "are"
    return f"{count:,} of B's {len(diff.b):,} images ({share}) {verb} also in A, or nearly so."


POOR_FIT = (
    "The model does not fit these images: its reconstructions do not look like them, so its channels may mean little "
    "here. Train for longer, use a model of this kind of image with the same alignment, or use the default space."
)


def diff_notes(diff: Diff) -> list[str]:
    notes, (in_a, in_b) = [], diff.evidence.searched
    if diff.measure:
        notes.append(slice_sentences.overall(diff, diff.measure))
    if diff.held:
        notes.append(f"Images are compared only with others of the same {quoted([diff.held])}.")
    if diff.rank == "paper":
        notes.append("These are the paper's top axes by distance: untested, and not merged.")
    if diff.verdict != "differs":
        notes.append(_detectable(diff))
    elif diff.explained is not None:
        notes.append(f"The named content explains about {diff.explained:.0%} of what tells the sets apart.")
    if diff.not_shown:
        notes.append(f"{diff.not_shown} more found; raise {option('top')} to see them.")
    if diff.ignored:
        notes.append(f"Left out as asked, with what goes with it: {quoted(diff.ignored)}.")
    if (in_a, in_b) != (len(diff.a), len(diff.b)):
        notes.append(f"The tests of content and files use {in_a:,} random images of A and {in_b:,} of B.")
    if diff.evidence.examined:
        notes.append("Small things were looked for in {:,} images of A and {:,} of B.".format(*diff.evidence.examined))
    if any(side.sampled_from for side in (diff.a, diff.b)):
        sizes = (f"{len(side):,} of the {side.sampled_from or len(side):,}" for side in (diff.a, diff.b))
        notes.append("Every figure is of a sample: {} images in A, and {} in B.".format(*sizes))
    if diff.evidence.grouped_by and not diff.evidence.by_frame:
        advice = f" {option('group_by', 'none')} counts every image." if diff.verdict == "inconclusive" else ""
        counts = "{:,} independent images in A and {:,} in B".format(*diff.independent)
        column = quoted([diff.evidence.column or ""])
        reasons = "; ".join(_GROUPED[reason].format(column=column) for reason in diff.evidence.grouped_by)
        notes.append(f"These count as one image in the test: {reasons}. That leaves {counts}.{advice}")
    if diff.evidence.by_frame:
        notes.append(
            "The change is far beyond the variation within a recording, so every frame is tested. "
            "The findings hold for these recordings, and perhaps not for others."
        )
    if diff.in_both and not is_heavy_overlap(diff):
        notes.append(_overlap(diff))
    return [*notes, *(census_notes(diff.objects) if diff.objects else ()), *diff.notes]


def diff_warnings(diff: Diff) -> list[str]:
    apart = "" if diff.measure else ", and the sets have different ones"
    suspects = (
        f"Images with the same {quoted([name])} are alike{apart}. If those are subjects "
        f"such as patients, use {option('group_by', name)}: a finding may be theirs alone."
        for name in diff.evidence.suspects
    )
    return [*([POOR_FIT] if diff.fit and not diff.fit.good else []), *suspects]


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
    picks, random = cover.coverage.picks, cover.coverage.random
    return (
        f"Adding {len(cover.picks):,} picked images takes the coverage of the real set from {picks[0]:.0%} to "
        f"{picks[-1]:.0%}; as many random ones give {random[-1]:.0%}."
    )
