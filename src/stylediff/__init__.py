"""diff for image datasets: says in words which attributes differ, and picks the images that close the gap."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Both libraries read these once, when they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Comparison",
    "Embedding",
    "Finding",
    "Generated",
    "Selection",
    "StyleDiffError",
    "compare",
    "convert",
    "embed",
    "generate",
    "select",
    "wasserstein",
]

if TYPE_CHECKING:
    from stylediff.api import Comparison, Selection, compare, embed, select
    from stylediff.base.errors import StyleDiffError
    from stylediff.embedding.embedded import Embedding
    from stylediff.findings.results import Finding
    from stylediff.generation import Generated, convert, generate
    from stylediff.stats.wasserstein import wasserstein
else:
    _HOMES = {
        **dict.fromkeys(["Comparison", "Selection", "compare", "embed", "select"], "api"),
        **dict.fromkeys(["Generated", "convert", "generate"], "generation"),
        "Embedding": "embedding.embedded",
        "Finding": "findings.results",
        "StyleDiffError": "base.errors",
        "wasserstein": "stats.wasserstein",
    }

    def __getattr__(name: str) -> object:
        # On first use, so that importing the package and --help are quick.
        if name not in __all__:
            raise AttributeError(f"module 'stylediff' has no attribute '{name}'")
        return getattr(import_module(f"stylediff.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
