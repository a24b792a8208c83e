"""The pages of `metrics` and `sweep`."""

from dataclasses import dataclass, replace

from stylediff.report import ranking_sentences, score_sentences
from stylediff.report.album import Thumbnails, example_thumbnails, thumbnails
from stylediff.report.html import render
from stylediff.report.pages import explored, pair_thumbnails, spread
from stylediff.tasks.compare.results import Example, Finding, ImageSet
from stylediff.tasks.score.results import RankedScores, Scores, TruncationScores

_SAMPLES_SHOWN = 8
# A page of several sets shows less of each.
_FINDINGS_OF_EACH, _IMAGES_OF_EACH = 2, 8
_ROLES = {"a": "Real", "b": "Generated"}


@dataclass(frozen=True)
class _Shown:
    """Of one generated set. `urls` are the pictures of its `pairs` and of the `least_covered`."""

    findings: list[Finding]
    pairs: list[tuple[str, str]]
    least_covered: tuple[Example, ...]
    urls: Thumbnails


def _shown(scores: Scores, most_findings: int | None = None, most_images: int | None = None) -> _Shown:
    pairs = [(pair.real.path, pair.generated.path) for pair in (scores.copies.pairs if scores.copies else ())]
    least_covered, urls = scores.least_covered[:most_images], Thumbnails()
    if isinstance(scores.real, ImageSet) and isinstance(scores.generated, ImageSet):
        urls |= pair_thumbnails(scores.real, scores.generated, spread(pairs, most_images) if most_images else pairs)
        urls |= thumbnails("a", scores.real, (example.row for example in least_covered))
    return _Shown([cause.finding for cause in scores.causes[:most_findings]], pairs, least_covered, urls)


def scores_page(scores: Scores) -> str:
    sides, shown = {"a": scores.real, "b": scores.generated}, _shown(scores)
    values = explored(scores.diff, shown.findings, shown.urls) if scores.diff else {"thumbnails": shown.urls}
    return render("scores.html", scores=scores, sides=sides, shown=shown, words=score_sentences, roles=_ROLES, **values)


def ranking_page(ranking: RankedScores) -> str:
    each_shown = [_shown(scores, _FINDINGS_OF_EACH, _IMAGES_OF_EACH) for scores in ranking.scores]
    for scores, shown in zip(ranking.scores, each_shown, strict=True):
        shown.urls.update(example_thumbnails(scores.diff, shown.findings) if scores.diff else {})
    values = {"sides": {"a": ranking.best.real}, "words": score_sentences, "ranked": ranking_sentences}
    return render("ranking.html", ranking=ranking, each_shown=each_shown, roles=_ROLES, **values)


def sweep_page(sweep: TruncationScores) -> str:
    made = [scores.generated for scores in sweep.scores if isinstance(scores.generated, ImageSet)]
    samples = [list(thumbnails("b", side, range(len(side))[:_SAMPLES_SHOWN]).values()) for side in made]
    sides = {"a": sweep.scores[0].real, "b": replace(made[0], table=replace(made[0].table, name=sweep.model))}
    return render("sweep.html", sweep=sweep, sides=sides, samples=samples, words=score_sentences, roles=_ROLES)
