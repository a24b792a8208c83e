"""Scores as short tables for the terminal."""

from rich.console import Console
from rich.text import Text

from stylediff.base.progress import printable
from stylediff.report import ranking_sentences, score_sentences
from stylediff.report.terminal import label_of, open_with, sizes_of, table_of
from stylediff.tasks.score.results import RankedScores, Scores, TruncationScores

_PAIRS_SHOWN, _SCORES_A_TABLE = 3, 5


def print_scores(scores: Scores) -> None:
    console = open_with(score_sentences.headline(scores), {"Real": scores.real, "Generated": scores.generated})
    rows = [[row.name, row.value, row.meaning] for row in score_sentences.rows(scores)]
    console.print(table_of(["Score", "Value", ""], [], rows), "", soft_wrap=False)
    if scores.copies and scores.copies.significant:
        pairs = (f"  {pair.generated.path} of {pair.real.path}" for pair in scores.copies.pairs[:_PAIRS_SHOWN])
        _print_notes(console, ["The closest copies, of which the JSON lists all:", *pairs, ""])
    if scores.causes:
        headings = ["Real", "Generated", *[f"Part of the {scores.features.distance}"] * bool(scores.frechet_distance)]
        causes = [
            [
                f"{score_sentences.effect(cause)} {label_of(cause.finding)}",
                *sizes_of(cause.finding),
                score_sentences.part(cause),
            ][: len(headings) + 1]
            for cause in scores.causes
        ]
        console.print(table_of(["The generated set"], headings, causes), "", soft_wrap=False)
    _print_notes(console, [*score_sentences.about_parts(scores), *scores.notes, score_sentences.method(scores)])


def print_ranking(ranking: RankedScores) -> None:
    console = open_with(ranking_sentences.headline(ranking), {"Real": ranking.best.real})
    headings, rows = ranking_sentences.table(ranking)
    # In parts, since a terminal is too narrow for every score beside the names.
    for start in range(1, len(headings), _SCORES_A_TABLE):
        part = [[row[0], *row[start : start + _SCORES_A_TABLE]] for row in [headings, *rows]]
        console.print(table_of(part[0][:1], part[0][1:], part[1:]), "", soft_wrap=False)
    headings, rows = ranking_sentences.differences(ranking, leading=True)
    console.print(table_of(headings[:2], headings[2:], rows), "", soft_wrap=False)
    names = ranking_sentences.names(ranking)
    accounts = {names[place]: ranking_sentences.account(ranking.scores[place]) for place in ranking.order}
    said = [f"{name}: {account}" for name, account in accounts.items() if account]
    _print_notes(console, [*said, *ranking_sentences.notes(ranking), ranking_sentences.method(ranking)])


def _print_notes(console: Console, notes: list[str]) -> None:
    for note in notes:
        console.print(Text(printable(note)))


def print_sweep(sweep: TruncationScores) -> None:
    console = open_with(score_sentences.sweep_headline(sweep), {"Real": sweep.scores[0].real})
    console.print(table_of([], *score_sentences.sweep_table(sweep)), "", soft_wrap=False)
    _print_notes(console, [*score_sentences.sweep_notes(sweep), score_sentences.method(sweep.scores[0])])
