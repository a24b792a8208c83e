"""report."""

import stylediff
from stylediff.base.progress import tell
from stylediff.cli.commands import Keywords


def report(keywords: Keywords) -> None:
    """Draw a folder's page again from its saved result, without the images or the encoder."""
    for page in stylediff.report(**keywords):
        tell(f"Report: {page}")
