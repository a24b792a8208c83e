"""The one error that users see."""


class StyleDiffError(ValueError):
    """Bad input or set-up. The message names the cause and what to do, in a line or two."""
