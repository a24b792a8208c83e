"""The pages of `metrics` and `sweep`."""

from dataclasses import dataclass, replace

from stylediff.report import ranking_sentences, score_sentences
from stylediff.report.html import Thumbnails, example_thumbnails, render, thumbnails
from stylediff.tasks.compare.results import Example, Finding, ImageSet
from stylediff.tasks.score.results import Copy, RankedScores, Scores, TruncationScores

_SAMPLES_SHOWN, _PAIRS_SHOWN = 8, 16
# A page of several sets shows less of each.
_FINDINGS_OF_EACH, _IMAGES_OF_EACH = 2, 8
_ROLES = {"a": "Real", "b": "Generated"}


@dataclass(frozen=True)
class _Shown:
    """The pictures of one generated set."""

    findings: list[Finding]
    pairs: list[Copy]
    least_covered: list[Example]
    urls: Thumbnails


def _shown(scores: Scores, most_findings: int | None = None, most_images: int | None = None) -> _Shown:
    findings = [cause.finding for cause in scores.causes[:most_findings]]
    pairs = list(scores.copies.pairs if scores.copies else ())
    # Spread evenly, so that the page shows the loosest pairs as well as the closest.
    pairs = pairs[:: max(1, -(-len(pairs) // (most_images or _PAIRS_SHOWN)))]
    least_covered = list(scores.least_covered[:most_images])
    urls = example_thumbnails(scores.diff, findings) if scores.diff else {}
    examples = [*least_covered, *(each for pair in pairs for each in (pair.real, pair.generated))]
    for key, side in ("a", scores.real), ("b", scores.generated):
        if isinstance(side, ImageSet):
            urls |= thumbnails(key, side, (each.row for each in examples if each.side == key))
    return _Shown(findings, pairs, least_covered, urls)


def scores_page(scores: Scores) -> str:
    sides, shown = {"a": scores.real, "b": scores.generated}, _shown(scores)
    return render("scores.html", scores=scores, sides=sides, shown=shown, words=score_sentences, roles=_ROLES)


def ranking_page(ranking: RankedScores) -> str:
    return render(
        "ranking.html",
        ranking=ranking,
        sides={"a": ranking.best.real},
        each_shown=[_shown(scores, _FINDINGS_OF_EACH, _IMAGES_OF_EACH) for scores in ranking.scores],
        words=score_sentences,
        ranked=ranking_sentences,
        roles=_ROLES,
    )


def sweep_page(sweep: TruncationScores) -> str:
    made = [scores.generated for scores in sweep.scores if isinstance(scores.generated, ImageSet)]
    samples = [list(thumbnails("b", side, range(len(side))[:_SAMPLES_SHOWN]).values()) for side in made]
    sides = {"a": sweep.scores[0].real, "b": replace(made[0], table=replace(made[0].table, name=sweep.model))}
    return render("sweep.html", sweep=sweep, sides=sides, samples=samples, words=score_sentences, roles=_ROLES)
