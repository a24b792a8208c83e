"""Says what a source held besides its images, and what it no longer holds."""

from collections.abc import Mapping

from stylediff.data.items import Table

_KINDS_NAMED = 6


def set_aside_line(table: Table) -> str | None:
    return f"Set aside in {table.name}: {listed_kinds(table.set_aside)}." if table.set_aside else None


def listed_kinds(counts: Mapping[str, int]) -> str:
    """The commonest first."""
    kinds = sorted(counts.items(), key=lambda entry: -entry[1])
    if others := sum(count for _, count in kinds[_KINDS_NAMED:]):
        kinds[_KINDS_NAMED:] = [("more file", others)]
    return ", ".join(f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in kinds)


def stale_message(count: int, among: str, source: str, first: str) -> str:
    return (
        f"{count:,} of the {among} from {source} have moved or changed since it was made. The first is {first}. "
        "Embed the set again."
    )
