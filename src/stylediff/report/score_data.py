"""Scores as JSON. docs/formats.md describes it."""

from dataclasses import asdict
from typing import Any

from stylediff.report import score_sentences
from stylediff.report.data import HEADER, finding_data, set_data
from stylediff.tasks.score.results import Scores, TruncationScores


def scores_data(scores: Scores) -> dict[str, Any]:
    return {
        **HEADER,
        "summary": score_sentences.headline(scores),
        **_values(scores),
        **_setting(scores),
        "notes": list(scores.notes),
        "findings": [
            {**finding_data(cause.finding), "effect": cause.effect, "share_of_distance": cause.share}
            for cause in scores.causes
        ],
        "least_covered": [example.path for example in scores.least_covered],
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
    plain = ("fid", "frechet_distance", "precision", "recall", "density", "coverage")
    kid, score = scores.kid, scores.inception_score
    return {
        **{name: getattr(scores, name) for name in plain},
        "noise": scores.noise and asdict(scores.noise),
        "kid": kid and kid.value,
        "kid_error": kid and kid.error,
        "inception_score": score and score.value,
        "inception_score_deviation": score and score.error,
    }


def _setting(scores: Scores) -> dict[str, Any]:
    sets = {"real": set_data(scores.real), "generated": set_data(scores.generated)}
    return {"features": asdict(scores.features), "k": scores.k, **sets}
