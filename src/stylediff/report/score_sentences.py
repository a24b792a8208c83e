"""The wording of scores, which the terminal, the page and the JSON share."""

from dataclasses import dataclass

from stylediff.report.sentences import quoted
from stylediff.tasks.score.results import Cause, Scores, TruncationScores


@dataclass(frozen=True)
class Row:
    name: str
    value: str
    meaning: str


def number(value: float) -> str:
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"


def rows(scores: Scores) -> list[Row]:
    name, noise, kid, score = scores.features.distance, scores.noise, scores.kid, scores.inception_score
    table = []
    if scores.frechet_distance is not None:
        floor = f"two samples of one distribution would give {number(noise.floor)}" if noise else "lower is closer"
        table.append(Row(name, number(scores.frechet_distance), floor))
    if noise:
        interval = f"95% interval {number(noise.low)} to {number(noise.high)}"
        table.append(Row(f"{name} at infinite samples", number(noise.limit), interval))
    if kid:
        table.append(Row("KID", number(kid.value), f"standard error {kid.error:.2g}; 0 for one distribution"))
    if score:
        table.append(
            Row("Inception Score", number(score.value), f"standard deviation {score.error:.2g} over ten splits")
        )
    shares = {
        "Precision": (scores.precision, "the share of generated images that lie among real ones"),
        "Recall": (scores.recall, "the share of real images that lie among generated ones"),
        "Density": (scores.density, "about 1 if generated images fall where real ones are dense"),
        "Coverage": (scores.coverage, "the share of real images with a generated one close by"),
    }
    return table + [
        Row(label, f"{value:.3f}", meaning) for label, (value, meaning) in shares.items() if value is not None
    ]


def headline(scores: Scores) -> str:
    if not (table := rows(scores)):
        return "These sets give none of the scores that were asked for."
    said = f"{table[0].name} {table[0].value}"
    if noise := scores.noise:
        said += f", where sampling alone gives {number(noise.floor)}"
    if scores.causes and scores.causes[0].finding.named:
        return f"{said}. The generated set {effect(scores.causes[0])} {quoted([scores.causes[0].finding.name])}."
    return f"{said}."


def effect(cause: Cause) -> str:
    if cause.finding.typical or (cause.finding.look and not cause.finding.named):
        return "differs in"
    if cause.finding.shape == "degree":
        return "leans toward" if cause.finding.more_in == "b" else "leans away from"
    if cause.finding.shape == "spread":
        return "varies too much in" if cause.finding.more_in == "b" else "varies too little in"
    return cause.effect


def method(scores: Scores) -> str:
    features = scores.features
    resize = [f"resize: {features.resize}"] if features.resize else []
    facts = ", ".join([features.name, f"{features.width:,} wide", *resize, features.precision])
    return f"Features: {facts}; k = {scores.k}."


def sweep_headline(sweep: TruncationScores) -> str:
    psi, best = min(zip(sweep.psi, sweep.scores, strict=True), key=lambda pair: pair[1].frechet_distance or 0)
    return f"{best.features.distance} is lowest at psi {psi:g}: {number(best.frechet_distance or 0)}."


def sweep_table(sweep: TruncationScores) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each psi."""
    cells = [
        [f"{psi:g}", *(row.value for row in rows(each))] for psi, each in zip(sweep.psi, sweep.scores, strict=True)
    ]
    return ["psi", *(row.name for row in rows(sweep.scores[0]))], cells


def sweep_notes(sweep: TruncationScores) -> list[str]:
    return list(dict.fromkeys(note for scores in sweep.scores for note in scores.notes))
