"""What a comparison of more than two parts finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stylediff.tasks.compare.results import Diff, Finding, Gate, ImageSet, Verdict


@dataclass(frozen=True)
class Overlap:
    """Each of the `pairs` is an image of the part `a`, and its copy among the `of` images of the part `b`."""

    a: str
    b: str
    of: int
    pairs: tuple[tuple[str, str], ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Parts:
    """For each value of the `column`, `parts` has its images as B, and all others as A."""

    source: ImageSet
    column: str
    parts: Mapping[str, Diff] = field(repr=False)
    overlaps: tuple[Overlap, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        verdicts = {part.verdict for part in self.parts.values()}
        return "differs" if "differs" in verdicts else "inconclusive" if "inconclusive" in verdicts else "same"

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for part in self.parts.values() for finding in part.findings)

    @property
    def gate(self) -> Gate | None:
        """The worst of the parts' gates."""
        gates = {value: part.gate for value, part in self.parts.items() if part.gate}
        for status in "failed", "inconclusive":
            for value, gate in gates.items():
                if gate.status == status:
                    return Gate(gate.fail_above, gate.status, f"With '{value}' as B and the rest as A: {gate.reason}")
        return next(iter(gates.values()), None)
