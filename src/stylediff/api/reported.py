"""What every result with a report can do."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from stylediff.base.files import PathLike
from stylediff.report import data, html, saving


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
        return saving.save(Path(folder).expanduser(), self.files, self._contents())

    def saved_in(self, folder: PathLike | None) -> Self:
        if folder is not None:
            self.save(folder)
        return self

    def _contents(self) -> list[str]:
        return [self.to_html(), data.as_json(self.to_dict())]

    def _repr_html_(self) -> str:
        return html.in_frame(self.to_html())
