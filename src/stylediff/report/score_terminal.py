"""Scores as short tables for the terminal."""

from rich.text import Text

from stylediff.base.progress import printable
from stylediff.report import score_sentences, sentences
from stylediff.report.terminal import label_of, open_with, sizes_of, table_of
from stylediff.tasks.score.results import Scores, TruncationScores


def print_scores(scores: Scores) -> None:
    console = open_with(score_sentences.headline(scores), {"Real": scores.real, "Generated": scores.generated})
    rows = [[row.name, row.value, row.meaning] for row in score_sentences.rows(scores)]
    console.print(table_of(["Score", "Value", ""], [], rows), "", soft_wrap=False)
    causes = [
        [
            f"{score_sentences.effect(cause)} {label_of(cause.finding)}",
            *sizes_of(cause.finding),
            sentences.percent(cause.share),
        ]
        for cause in scores.causes
    ]
    if causes:
        headings = ["Real", "Generated", f"Part of the {scores.features.distance}"]
        console.print(table_of(["The generated set"], headings, causes), "", soft_wrap=False)
    for note in [*scores.notes, score_sentences.method(scores)]:
        console.print(Text(printable(note)))


def print_sweep(sweep: TruncationScores) -> None:
    console = open_with(score_sentences.sweep_headline(sweep), {"Real": sweep.scores[0].real})
    console.print(table_of([], *score_sentences.sweep_table(sweep)), "", soft_wrap=False)
    for note in [*score_sentences.sweep_notes(sweep), score_sentences.method(sweep.scores[0])]:
        console.print(Text(printable(note)))
