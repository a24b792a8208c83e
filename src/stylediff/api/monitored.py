"""The result of monitor."""

from pathlib import Path
from typing import Any

from stylediff.api.reported import Reported
from stylediff.base.files import PathLike
from stylediff.report import monitor_data, monitor_page, monitor_sentences
from stylediff.tasks.monitor.history import FOLDER, INDEX, History
from stylediff.tasks.monitor.results import Timeline


class Monitoring(Reported, Timeline):
    """The result of `monitor`."""

    files = ("monitor.html", "monitor.json")

    @classmethod
    def stored_in(cls, folder: PathLike) -> "Monitoring | None":
        """As the last run left it, if the folder has a history. It needs neither the images nor the encoder."""
        out = Path(folder).expanduser()
        return cls.of(History.read(out)) if (out / FOLDER / INDEX).exists() else None

    def to_dict(self) -> dict[str, Any]:
        return monitor_data.timeline_data(self)

    def to_html(self) -> str:
        return monitor_page.timeline_page(self)

    def __str__(self) -> str:
        return monitor_sentences.headline(self)
