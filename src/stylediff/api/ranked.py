"""The result of `metrics` for several generated sets."""

from typing import Any

from stylediff.api.reported import Reported
from stylediff.report import ranking_sentences, saving, score_data, score_pages
from stylediff.tasks.score.results import RankedScores


class Ranking(Reported, RankedScores):
    """The result of `metrics` for several generated sets."""

    files = saving.METRICS_FILES

    def to_dict(self) -> dict[str, Any]:
        return score_data.ranking_data(self)

    def to_html(self) -> str:
        return score_pages.ranking_page(self)

    def __str__(self) -> str:
        return ranking_sentences.headline(self)
