"""Scores as JSON. docs/formats.md describes it."""

from dataclasses import asdict
from typing import Any

from stylediff.report import ranking_sentences, score_sentences
from stylediff.report.data import HEADER, finding_data, set_data
from stylediff.tasks.score.results import Copying, RankedScores, Scores, TruncationScores


def scores_data(scores: Scores) -> dict[str, Any]:
    summary = score_sentences.headline(scores)
    return {**HEADER, "summary": summary, **_values(scores), **_setting(scores), **_account(scores)}


def ranking_data(ranking: RankedScores) -> dict[str, Any]:
    ranked = (
        {"rank": rank, "index": index, "generated": set_data(scores.generated), **_values(scores), **_account(scores)}
        for rank, index in enumerate(ranking.order, 1)
        for scores in [ranking.scores[index]]
    )
    return {
        **HEADER,
        "summary": ranking_sentences.headline(ranking),
        "ranked_by": "kid" if ranking.by == "kid" else "frechet_distance",
        "ranking": list(ranked),
        "differences": [{**asdict(gap), "significant": gap.significant} for gap in ranking.differences],
        **{name: value for name, value in _setting(ranking.best).items() if name != "generated"},
        "notes": ranking_sentences.notes(ranking),
    }


def sweep_data(sweep: TruncationScores) -> dict[str, Any]:
    return {
        **HEADER,
        "summary": score_sentences.sweep_headline(sweep),
        "levels": [{"psi": psi, **_values(scores)} for psi, scores in zip(sweep.psi, sweep.scores, strict=True)],
        **_setting(sweep.scores[0]),
        "generated": {**set_data(sweep.scores[0].generated), "source": sweep.model},
        "notes": score_sentences.sweep_notes(sweep),
    }


def _values(scores: Scores) -> dict[str, Any]:
    plain = ("fid", "frechet_distance", "frechet_error", "precision", "recall", "density", "coverage")
    kid, score = scores.kid, scores.inception_score
    return {
        **{name: getattr(scores, name) for name in plain},
        "noise": scores.noise and asdict(scores.noise),
        "kid": kid and kid.value,
        "kid_error": kid and kid.error,
        "inception_score": score and score.value,
        "inception_score_deviation": score and score.error,
    }


def _account(scores: Scores) -> dict[str, Any]:
    return {
        "copies": scores.copies and _copies(scores.copies),
        "notes": list(scores.notes),
        "findings": [
            {
                **finding_data(cause.finding),
                "effect": cause.effect,
                "share_of_distance": cause.share,
                "removal": cause.removal,
            }
            for cause in scores.causes
        ],
        "least_covered": [example.path for example in scores.least_covered],
    }


def _copies(copies: Copying) -> dict[str, Any]:
    pairs = [{"generated": each.generated.path, "real": each.real.path, "ratio": each.ratio} for each in copies.pairs]
    return vars(copies) | {"pairs": pairs}


def _setting(scores: Scores) -> dict[str, Any]:
    sets = {"real": set_data(scores.real), "generated": set_data(scores.generated)}
    return {"features": asdict(scores.features), "k": scores.k, **sets}
