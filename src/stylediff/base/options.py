"""How a message names an option: by its keyword in Python, and by its flag in the command."""

from collections.abc import Mapping

_flags: dict[str, str] = {}


def use_flags(flags: Mapping[str, str]) -> None:
    """The command calls this with each keyword's flag."""
    _flags.update(flags)


def option(keyword: str, value: object = None) -> str:
    """`method='auto'` or `--method auto`. Call it when the message is made, not on import."""
    if keyword in _flags:
        return _flags[keyword] if value is None else f"{_flags[keyword]} {value}"
    return keyword if value is None else f"{keyword}={value!r}"
