"""The one error that users see."""


class StyleDiffError(ValueError):
    """Bad input or set-up. The message names the cause and what to do, in a line or two."""


def refuse_first(*problems: tuple[bool, str]) -> None:
    """Raise the message of the first problem that applies."""
    for applies, message in problems:
        if applies:
            raise StyleDiffError(message)
