"""The results that have reports."""

from pathlib import Path
from typing import Any

from stylediff.api.reported import Reported, Tabled
from stylediff.base.files import PathLike
from stylediff.report import data, pages, saving, score_data, score_pages, score_sentences, sentences, split_report
from stylediff.report.ledger import Ledger
from stylediff.tasks.compare.results import Diff
from stylediff.tasks.score.results import Scores, TruncationScores
from stylediff.tasks.select.copy import copy_items
from stylediff.tasks.select.results import Cover
from stylediff.tasks.split.results import Parts


class Comparison(Tabled, Diff):
    """The result of `compare`."""

    def to_dict(self) -> dict[str, Any]:
        return data.diff_data(self)

    def to_html(self) -> str:
        return pages.diff_page(self)

    def __str__(self) -> str:
        return sentences.diff_headline(self)

    def _ledger(self) -> Ledger:
        return Ledger.of_diff(self)


class SplitComparison(Tabled, Parts):
    """The result of `compare` for a column with more than two values."""

    def to_dict(self) -> dict[str, Any]:
        return split_report.parts_data(self)

    def to_html(self) -> str:
        return split_report.parts_page(self)

    def __str__(self) -> str:
        return split_report.headline(self)

    def _ledger(self) -> Ledger:
        return Ledger.of_parts(self)


class Selection(Reported, Cover):
    """The result of `select`."""

    files = saving.SELECTION_FILES

    def to_dict(self) -> dict[str, Any]:
        return data.cover_data(self)

    def to_csv(self) -> str:
        return data.picks_table(self)

    def to_html(self) -> str:
        return pages.cover_page(self)

    def copy_to(self, folder: PathLike) -> list[Path]:
        """Copy the picked files, overwriting nothing, and return the copies' paths."""
        return copy_items(self.real.table.take([pick.row for pick in self.picks]), Path(folder))

    def __str__(self) -> str:
        return sentences.cover_headline(self)

    def _contents(self) -> list[str]:
        return [*super()._contents(), data.picks_table(self, absolute_paths=True)]


class Metrics(Reported, Scores):
    """The result of `metrics`."""

    files = saving.METRICS_FILES

    def to_dict(self) -> dict[str, Any]:
        return score_data.scores_data(self)

    def to_html(self) -> str:
        return score_pages.scores_page(self)

    def __str__(self) -> str:
        return score_sentences.headline(self)


class Sweep(Reported, TruncationScores):
    """The result of `sweep`."""

    files = saving.SWEEP_FILES

    def to_dict(self) -> dict[str, Any]:
        return score_data.sweep_data(self)

    def to_html(self) -> str:
        return score_pages.sweep_page(self)

    def __str__(self) -> str:
        return score_sentences.sweep_headline(self)
