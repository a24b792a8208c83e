"""The wording of scores, which the terminal, the page and the JSON share."""

from dataclasses import dataclass

from stylediff.report.words import percent, quoted
from stylediff.tasks.score.results import Cause, Scores, TruncationScores

# An extrapolation whose interval is wider than this part of the distance tells a reader nothing.
_WIDEST_INTERVAL = 0.5


@dataclass(frozen=True)
class Row:
    name: str
    value: str
    meaning: str
    extrapolated: bool = False


def number(value: float) -> str:
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"


def rows(scores: Scores) -> list[Row]:
    name, noise, kid, score = scores.features.distance, scores.noise, scores.kid, scores.inception_score
    table = []
    if (distance := scores.frechet_distance) is not None:
        table.append(Row(name, number(distance), _about_distance(scores, distance)))
        if noise and noise.high - noise.low < _WIDEST_INTERVAL * distance:
            interval = f"95% interval {number(noise.low)} to {number(noise.high)}"
            table.append(Row(f"{name} at infinite samples", number(noise.limit), interval, extrapolated=True))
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
    table += [Row(label, f"{value:.3f}", meaning) for label, (value, meaning) in shares.items() if value is not None]
    if copies := scores.copies:
        usual = f"near-copies of real images; held-out real ones give {percent(copies.held_out_share)}"
        table.append(Row("Copies", percent(copies.share), usual))
    return table


def _about_distance(scores: Scores, distance: float) -> str:
    if scores.frechet_error is None:
        return "lower is closer"
    margin = 1.96 * scores.frechet_error
    interval = f"95% interval {number(max(0, distance - margin))} to {number(distance + margin)} at these sizes"
    return interval + (f"; sampling alone gives {number(scores.noise.floor)}" if scores.noise else "")


def distance_summary(scores: Scores) -> str:
    first = "".join(f"{row.name} {row.value}" for row in rows(scores)[:1])
    return first + (f", where sampling alone gives {number(scores.noise.floor)}" if scores.noise else "")


def headline(scores: Scores) -> str:
    if not (said := distance_summary(scores)):
        return "These sets give none of the scores that were asked for."
    if scores.copies and scores.copies.significant:
        return f"{said}. {percent(scores.copies.share)} of the generated images copy real ones."
    first = next(iter(main_causes(scores)), None)
    return f"{said}. The generated set {claim(first)}." if first and first.finding.named else f"{said}."


def copies_in_excess(scores: Scores) -> str:
    if not (copies := scores.copies) or not copies.significant:
        return ""
    return (
        f"{len(copies.pairs):,} of {len(scores.generated):,} generated images are copies or near-copies of real ones, "
        f"where held-out real images would give {copies.held_out_share * len(scores.generated):,.0f}."
    )


def main_causes(scores: Scores) -> list[Cause]:
    """The largest part first, and none too small to show. A look has no part, but it is in every image."""
    ordered = sorted(scores.causes, key=lambda cause: -(cause.finding.look if cause.share is None else cause.share))
    return [cause for cause in ordered if cause.share is None or round(cause.share, 2)]


def claim(cause: Cause) -> str:
    return f"{effect(cause)} {quoted([cause.finding.name])}"


def part(cause: Cause) -> str:
    return "-" if cause.share is None else percent(round(cause.share, 2))


def about_parts(scores: Scores) -> list[str]:
    """How each part was measured."""
    if not scores.causes or not scores.frechet_distance:
        return []
    by_removal: dict[str | None, list[str]] = {}
    for cause in scores.causes:
        by_removal.setdefault(cause.removal, []).append(cause.finding.name)
    unmeasured = by_removal.pop(None, [])
    ways = "; ".join(f"{quoted(names)} by {removal}" for removal, names in by_removal.items())
    said = [f"A part is how much the {scores.features.distance} falls when that finding alone is removed: {ways}."]
    return said * bool(ways) + [f"No part could be measured for {quoted(unmeasured)}."] * bool(unmeasured)


def effect(cause: Cause) -> str:
    if cause.finding.kind == "health":
        return "has more" if cause.finding.more_in == "b" else "has fewer"
    if cause.finding.look and cause.finding.name.startswith("unnamed"):
        return "has an"
    if cause.finding.kind == "file" or cause.finding.typical or (cause.finding.look and not cause.finding.named):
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
