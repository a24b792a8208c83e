"""The one error that users see."""


class StyleDiffError(ValueError):
    """Bad input or set-up. The message names the cause and what to do, in a line or two."""


def refuse_first(*problems: tuple[bool, str]) -> None:
    """Raise the message of the first problem that applies."""
    for applies, message in problems:
        if applies:
            raise StyleDiffError(message)


def require_known_format(version: int, newest: int, subject: object) -> None:
    if version > newest:
        raise StyleDiffError(f"{subject} is in format {version}, from a newer stylediff. Upgrade to read it.")
