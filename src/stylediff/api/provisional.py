"""The reports that compare gives before its final one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from stylediff.api.results import Comparison, SplitComparison
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.progress import tell
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.looks import Looks
from stylediff.report import sentences, split_report
from stylediff.tasks.compare.provisional import LAST_LOOK_SHARE, LOOK_SHARES

NOTE = (
    "This report is provisional: it was written while the run went on. Its p-values allow for the repeated looks. "
    "The final report can find more, and only that one decides a gate."
)


@dataclass(frozen=True)
class Provisional:
    """`compare` takes the sets so far and a share of the false alarms. Each set holds this many `sides`."""

    compare: Callable[[Sequence[Embedding], float], Comparison | SplitComparison]
    out: PathLike | None
    sides: int = 1

    @property
    def looks(self) -> Looks:
        shares = {size * self.sides: share for size, share in LOOK_SHARES.items()}
        return Looks(list(shares), lambda sets, size: self.report(sets, shares[size]))

    def report(self, sets: Sequence[Embedding], level_share: float = LAST_LOOK_SHARE) -> None:
        try:
            result = self.compare(sets, level_share)
        except StyleDiffError:
            # A small sample may lack one of a column's values. If the whole does too, the final comparison says so.
            return
        result = replace(result, notes=(NOTE, *result.notes))
        lines = _claims(result) or ["No difference found so far."]
        if self.out is not None:
            lines.append(f"See {result.save(self.out)}")
        used, total = sum(map(len, sets)), sum(each.sampled_from or len(each) for each in sets)
        tell(f"Provisional, from {used:,} of {total:,} images:", *(f"  {line}" for line in lines))


def _claims(result: Comparison | SplitComparison) -> list[str]:
    if isinstance(result, SplitComparison):
        return [split_report.part_summary(value, part) for value, part in result.parts.items() if part.findings]
    overlap = [sentences.diff_headline(result)] if sentences.is_heavy_overlap(result) else []
    return [*overlap, *map(sentences.claim, result.findings)]
