"""The pages of `metrics` and `sweep`."""

from dataclasses import replace

from stylediff.report import score_sentences
from stylediff.report.html import example_thumbnails, render, thumbnails
from stylediff.tasks.compare.results import ImageSet
from stylediff.tasks.score.results import Scores, TruncationScores

_SAMPLES_SHOWN = 8
_ROLES = {"a": "Real", "b": "Generated"}


def scores_page(scores: Scores) -> str:
    detailed = [cause.finding for cause in scores.causes]
    urls = example_thumbnails(scores.diff, detailed) if scores.diff else {}
    if isinstance(scores.real, ImageSet):
        urls |= thumbnails("a", scores.real, (example.row for example in scores.least_covered))
    sides = {"a": scores.real, "b": scores.generated}
    return render(
        "scores.html",
        scores=scores,
        sides=sides,
        detailed=detailed,
        thumbnails=urls,
        words=score_sentences,
        roles=_ROLES,
    )


def sweep_page(sweep: TruncationScores) -> str:
    made = [scores.generated for scores in sweep.scores if isinstance(scores.generated, ImageSet)]
    samples = [list(thumbnails("b", side, range(len(side))[:_SAMPLES_SHOWN]).values()) for side in made]
    sides = {"a": sweep.scores[0].real, "b": replace(made[0], table=replace(made[0].table, name=sweep.model))}
    return render("sweep.html", sweep=sweep, sides=sides, samples=samples, words=score_sentences, roles=_ROLES)
