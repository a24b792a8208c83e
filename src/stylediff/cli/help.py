"""The layout of a command's help: first the few options that most people need, and then the rest by topic."""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand

# By command. One that is not listed has few options.
MAIN = {
    "compare": ("ask", "split_by", "objects", "fail_above", "out", "json"),
    "select": ("k", "finding", "picked", "copy_to", "out"),
    "monitor": ("every", "baseline", "out", "json"),
    "metrics": ("features", "only", "out", "json"),
    "embed": ("out", "sample"),
    "statistics": ("out", "features"),
    "train": ("out", "minutes", "resolution"),
    "generate": ("n", "out", "truncation"),
    "sweep": ("psi", "features", "out"),
}
TOPICS = {
    "Columns and groups": ("within", "failure", "columns", "weight_by", "group_by"),
    "Large sets": ("sample", "time_limit", "fps", "threads", "scheduler"),
    "Models and axes": ("space", "model", "detail", "weights", "layer", "resize", "rank", "pca", "normalize"),
}


class SectionedCommand(TyperCommand):
    def get_short_help_str(self, limit: int = 0) -> str:
        """The whole first sentence, which the list of commands then wraps."""
        return super().get_short_help_str(limit=200)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(str(each.metavar) for each in self._arguments()), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = self._arguments()
        left: dict[Any, Any] = {
            each.name: each.get_help_record(ctx) for each in self.get_params(ctx) if each not in arguments
        }

        def taken(names: Iterable[str]) -> list[Any]:
            return [left.pop(name) for name in names if name in left]

        sections = {"Arguments": [(each.metavar.replace("[", "").replace("]", ""), each.help) for each in arguments]}
        if main := taken(MAIN.get(str(self.name), ())):
            topics = {title: taken(names) for title, names in TOPICS.items()}
            sections |= {"Main options": main, "More options": list(left.values()), **topics}
        else:
            sections["Options"] = list(left.values())
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[Any]:
        return [each for each in self.params if each.param_type_name == "argument"]
