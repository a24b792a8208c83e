"""What every result with a report can do."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from stylediff.base.files import PathLike
from stylediff.report import data, html, image_table, saving, stored
from stylediff.report.ledger import Ledger
from stylediff.tasks.compare.results import Finding


class Reported(ABC):
    files: ClassVar[tuple[str, ...]]

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints as JSON."""

    @abstractmethod
    def to_html(self) -> str:
        """A page that needs nothing outside itself."""

    def save(self, folder: PathLike) -> Path:
        """Write the page and the data beside it, and return the path of the page."""
        contents = self._contents()
        result = [stored.packed(self)] if self.files[-1].endswith(".npz") else []
        return saving.save(Path(folder).expanduser(), self.files, [*contents, *result])

    def saved_in(self, folder: PathLike | None) -> Self:
        if folder is not None:
            self.save(folder)
        return self

    def _contents(self) -> list[str]:
        return [self.to_html(), data.as_json(self.to_dict())]

    def _repr_html_(self) -> str:
        return html.in_frame(self.to_html())


class Tabled(Reported):
    """A result that has every image's score for every finding."""

    files = saving.REPORT_FILES

    def to_table(self) -> dict[str, list[Any]]:
        """The columns of images.csv, with None for an empty cell. `pandas.DataFrame` and `polars.DataFrame` take it."""
        return image_table.image_table(self._ledger())

    def to_csv(self) -> str:
        return image_table.image_csv(self._ledger())

    def images_of(self, finding: Finding | str, side: str | None = None) -> list[str]:
        """The files that a finding counts, the clearest first. `side` keeps those of one set, such as "b"."""
        return image_table.images_of(self._ledger(), finding, side)

    @abstractmethod
    def _ledger(self) -> Ledger: ...

    def _contents(self) -> list[str]:
        return [*super()._contents(), self.to_csv()]
