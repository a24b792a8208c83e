"""diff for image datasets: says in words which attributes differ, and picks the images that close the gap."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Both libraries read these once, when they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

_EXPORTS = {
    "api.comparison": ["compare"],
    "api.selection": ["select"],
    "api.generation": ["Generated", "convert", "generate"],
    "api.results": ["Comparison", "Metrics", "Selection", "SplitComparison", "Sweep"],
    "api.monitoring": ["monitor"],
    "api.monitored": ["Monitoring"],
    "api.ranked": ["Ranking"],
    "api.redrawing": ["report"],
    "api.scoring": ["metrics", "statistics", "sweep"],
    "api.training": ["Trained", "train"],
    "api.vectors": ["embed"],
    "base.errors": ["StyleDiffError"],
    "embedding.embedded": ["Embedding"],
    "tasks.compare.results": ["Finding"],
    "tasks.score.accumulator": ["Accumulator"],
    "tasks.score.statistics": ["Statistics"],
    "stats.frechet": ["frechet_distance"],
    "stats.wasserstein": ["wasserstein"],
}

if TYPE_CHECKING:
    from stylediff.api.comparison import compare as compare
    from stylediff.api.generation import Generated as Generated
    from stylediff.api.generation import convert as convert
    from stylediff.api.generation import generate as generate
    from stylediff.api.monitored import Monitoring as Monitoring
    from stylediff.api.monitoring import monitor as monitor
    from stylediff.api.ranked import Ranking as Ranking
    from stylediff.api.redrawing import report as report
    from stylediff.api.results import Comparison as Comparison
    from stylediff.api.results import Metrics as Metrics
    from stylediff.api.results import Selection as Selection
    from stylediff.api.results import SplitComparison as SplitComparison
    from stylediff.api.results import Sweep as Sweep
    from stylediff.api.scoring import metrics as metrics
    from stylediff.api.scoring import statistics as statistics
    from stylediff.api.scoring import sweep as sweep
    from stylediff.api.selection import select as select
    from stylediff.api.training import Trained as Trained
    from stylediff.api.training import train as train
    from stylediff.api.vectors import embed as embed
    from stylediff.base.errors import StyleDiffError as StyleDiffError
    from stylediff.embedding.embedded import Embedding as Embedding
    from stylediff.stats.frechet import frechet_distance as frechet_distance
    from stylediff.stats.wasserstein import wasserstein as wasserstein
    from stylediff.tasks.compare.results import Finding as Finding
    from stylediff.tasks.score.accumulator import Accumulator as Accumulator
    from stylediff.tasks.score.statistics import Statistics as Statistics
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)
    # Python gives a subpackage its name here once, on its first import. After that the name is free for the function.
    import_module("stylediff.report")
    del globals()["report"]

    def __getattr__(name: str) -> object:
        # On first use, so that importing the package and --help are quick.
        if name not in __all__:
            raise AttributeError(f"module 'stylediff' has no attribute '{name}'")
        return getattr(import_module(f"stylediff.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
