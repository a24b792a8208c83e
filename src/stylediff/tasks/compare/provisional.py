"""Comparisons of the sample so far, while a long run goes on."""

from dataclasses import replace

from stylediff.embedding.embedded import Embedding
from stylediff.features.conditions import Conditions
from stylediff.features.space import Space
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.results import Diff

# Alpha spending. Each look has this share of the final test's 5%, by its images a side; the last sees all of them.
# Together they add 3%, and the final test keeps its level. Most goes where a clear difference first shows.
LOOK_SHARES = {75: 0.15, 150: 0.15, 300: 0.15, **dict.fromkeys([600, 1200, 2400, 4800, 9600], 0.025)}
LAST_LOOK_SHARE = 0.025


def compare_provisionally(
    a: Embedding, b: Embedding, space: Space, options: CompareOptions, conditions: Conditions
) -> Diff:
    """It has no gate, and never says that the sets are the same: a script must not act on it as on the final one."""
    diff = compare_sets(a, b, space, replace(options, fail_above=None, fail_on_overlap=False), conditions)
    return replace(diff, verdict="differs" if diff.verdict == "differs" else "inconclusive", provisional=True)
