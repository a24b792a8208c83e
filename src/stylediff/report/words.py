"""The smallest pieces of wording."""

from collections.abc import Iterable


def percent(share: float) -> str:
    """With a decimal only where rounding would say "none" or "all" and be wrong."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
