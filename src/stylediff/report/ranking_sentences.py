"""The wording of a ranking of generated sets."""

import re

from stylediff.report import score_sentences
from stylediff.report.score_sentences import number
from stylediff.tasks.score.results import RankedScores, ScoreGap, Scores

Cells = tuple[list[str], list[list[str]]]
"""Headings, and rows."""


def names(ranking: RankedScores) -> list[str]:
    """Without the folder that they share."""
    sources = [each.generated.name for each in ranking.scores]
    folders = (sources[0][: slash.end()] for slash in re.finditer(r"[/\\]", sources[0]))
    shared = (each for each in folders if all(source.rstrip("/\\").startswith(each) for source in sources))
    start = max(map(len, shared), default=0)
    short = [source[start:] for source in sources]
    return [f"{name} ({place + 1})" if short.count(name) > 1 else name for place, name in enumerate(short)]


def score_name(ranking: RankedScores) -> str:
    return "KID" if ranking.by == "kid" else ranking.best.features.distance


def headline(ranking: RankedScores) -> str:
    called, best = names(ranking), ranking.order[0]
    gaps = [gap for gap in ranking.differences if gap.better == best]
    said = f"{called[best]} has the lowest {score_name(ranking)}, {_cells(ranking.best)[score_name(ranking)]}"
    if tied := [called[gap.worse] for gap in gaps if gap.p_value is not None and not gap.significant]:
        said += f", but its lead over {_listed(tied)} could be chance"
    elif all(gap.significant for gap in gaps):
        said += f", significantly below {called[gaps[0].worse] if len(gaps) == 1 else 'every other set'}"
    if copiers := [called[place] for place in ranking.order if score_sentences.copies_in_excess(ranking.scores[place])]:
        said += f". {_listed(copiers)} {'copies' if len(copiers) == 1 else 'copy'} real images"
    return f"{said}."


def _listed(items: list[str]) -> str:
    if len(items) > 3:
        return f"{len(items)} sets"
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def table(ranking: RankedScores) -> Cells:
    """A row for each set, best first."""
    values = [_cells(ranking.scores[place]) for place in ranking.order]
    headings, called = list(dict.fromkeys(name for row in values for name in row)), names(ranking)
    rows = [
        [f"{rank}. {called[place]}", *(row.get(name, "-") for name in headings)]
        for rank, (place, row) in enumerate(zip(ranking.order, values, strict=True), 1)
    ]
    return ["Generated set", *headings], rows


def _cells(scores: Scores) -> dict[str, str]:
    cells = [(row.name, row.value) for row in score_sentences.rows(scores) if not row.extrapolated]
    floor = [("Sampling alone", number(scores.noise.floor))] if scores.noise else []
    return dict([*cells[:1], *floor, *cells[1:]])


def differences(ranking: RankedScores, leading: bool = False) -> Cells:
    """With `leading`, only each set against the best and against the one before it."""
    called, place = names(ranking), ranking.order.index
    rows = [
        [called[gap.worse], called[gap.better], f"+{number(gap.value)}", *_tested(gap)]
        for gap in ranking.differences
        if not leading or place(gap.better) in {0, place(gap.worse) - 1}
    ]
    return ["Set", "Against", score_name(ranking), "95% interval", "Verdict"], rows


def _tested(gap: ScoreGap) -> list[str]:
    if gap.low is None or gap.high is None or gap.p_value is None:
        return ["-", "untested"]
    p_value = "p < 0.001" if gap.p_value < 0.001 else f"p = {gap.p_value:.3f}"
    return [f"{number(gap.low)} to {number(gap.high)}", f"worse, {p_value}" if gap.significant else "could be chance"]


def account(scores: Scores) -> str:
    """One set's copies and causes, in a line."""
    causes = [
        score_sentences.claim(cause)
        + ("" if cause.share is None else f" ({score_sentences.part(cause)} of the distance)")
        for cause in score_sentences.main_causes(scores)[:3]
    ]
    said = [f"It {'; '.join(causes)}."] if causes else []
    return " ".join([*filter(None, [score_sentences.copies_in_excess(scores)]), *said])


def notes(ranking: RankedScores) -> list[str]:
    """A note that only some sets have says which."""
    called, owners = names(ranking), dict[str, list[str]]()
    for place in ranking.order:
        for note in ranking.scores[place].notes:
            owners.setdefault(note, []).append(called[place])
    own = (note if len(sets) == len(called) else f"{', '.join(sets)}: {note}" for note, sets in owners.items())
    return [*ranking.notes, *own]


def method(ranking: RankedScores) -> str:
    sizes = {len(each.generated) for each in ranking.scores}
    size = f"{sizes.pop():,} images of each generated set. " if len(sizes) == 1 and all(sizes) else ""
    return size + score_sentences.method(ranking.best)
