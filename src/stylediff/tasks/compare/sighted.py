"""Findings from the windows of large frames, and their place among those from whole images."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.features.family import pooled_rows
from stylediff.stats.significance import LEVEL
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.differences import Difference
from stylediff.tasks.compare.examples import pick_examples
from stylediff.tasks.compare.places import outlined, place_of
from stylediff.tasks.compare.results import NO_SHARE, Finding, Profile
from stylediff.tasks.compare.shares import share_past
from stylediff.tasks.compare.small_things import CloseSearch


def with_small_things(
    found: list[Finding], whole: Sequence[Difference], search: CloseSearch, first: Collection[str], normalize: bool
) -> list[Finding]:
    """They go before the findings that have no name or no share, which are often their echoes."""
    differences = {each.signal.name: each for each in whole}
    for phrase in search.distinct(whole, first):
        sighted = _finding(search, phrase, normalize)
        if same := [each for each in found if each.name == sighted.name]:
            found = [_fuller(each, sighted) if each is same[0] else each for each in found]
            continue
        at = next((index for index, each in enumerate(found) if not _is_firm(each)), len(found))
        later = [
            replace(each, goes_with=sighted.name)
            if not _is_firm(each) and each.name in differences and search.explains(phrase, differences[each.name])
            else each
            for each in found[at:]
        ]
        found = [*found[:at], sighted, *later]
    return found


def with_closer_answers(asked: list[Finding], search: CloseSearch, normalize: bool) -> list[Finding]:
    answers = (replace(_finding(search, phrase, normalize), asked=True) for phrase in search.asked.tolist())
    return [_fuller(whole, sighted) for whole, sighted in zip(asked, answers, strict=True)]


def _is_firm(finding: Finding) -> bool:
    counted = finding.kind == "content" and finding.named and bool(finding.share_a)
    return counted or finding.look or finding.kind == "health"


def _fuller(whole: Finding, sighted: Finding) -> Finding:
    """Of two findings on one phrase: the one that shows a difference, or else the one that sees it in more images."""

    def seen(finding: Finding) -> float:
        return finding.share_a.value + finding.share_b.value if finding.share_a else 0

    if whole.look or (whole.significant, seen(whole)) > (sighted.significant, seen(sighted)):
        return whole
    if not sighted.significant and not whole.share_a:
        # It may be a matter of degree, which no count of windows measures.
        sighted = replace(sighted, share_a=NO_SHARE, share_b=NO_SHARE, shape="degree")
    return replace(sighted, poor_match=whole.poor_match and sighted.poor_match)


def _finding(search: CloseSearch, phrase: int, normalize: bool) -> Finding:
    sightings, design, more_in_b = search.sightings, search.design, bool(search.more_in_b[phrase])
    sample, (threshold, doubt) = search.context.sample.take(search.rows), sightings.cut
    values, regions = sightings.scores[:, phrase], sightings.regions(phrase)
    sides = [np.flatnonzero((design.high == high) & (design.weights > 0)) for high in (False, True)]
    shares = [share_past(values[side], threshold, doubt, design.units[side], design.weights[side]) for side in sides]
    seen, p_value = values > threshold, float(search.p_values[phrase])
    significant = p_value <= LEVEL
    if significant and (shares[1].value > shares[0].value) != more_in_b:
        shares = [NO_SHARE, NO_SHARE]
    keys = zip(sample.in_b[seen].tolist(), sample.rows[seen].tolist(), strict=True)
    boxes: dict[tuple[bool, int], Floats] = dict(zip(keys, regions[seen], strict=True))
    low, high = (values[rows, None] for rows in design.balanced)
    within, weights = search.context.conditions.within, None
    if design.strata is not None:
        weights = np.zeros(sum(map(len, sample.whole)))
        weights[pooled_rows(sample)] = design.weights
    return Finding(
        name=sightings.phrases.axes.names[phrase],
        kind="content",
        more_in="b" if more_in_b else "a",
        distance=float(wasserstein(low, high, normalize)[0]),
        p_value=p_value,
        shape="degree" if not shares[0] else "rare" if max(share.value for share in shares) < 0.1 else "shift",
        share_a=shares[0],
        share_b=shares[1],
        examples=outlined(pick_examples(values, threshold, more_in_b, "shift", sample, design), boxes, sample.whole),
        profile=Profile(
            *sample.split(values),
            threshold,
            by_presence=True,
            rows=sample.split(sample.rows),
            regions=sample.split(regions),
            weights=weights,
        ),
        significant=significant,
        poor_match=not sightings.is_among()[phrase] and max(share.value for share in shares) < 0.02,
        held=within.name if within else None,
        examined=search.examined,
        place=place_of(regions[seen & (design.high == more_in_b)]) if significant else None,
    )
