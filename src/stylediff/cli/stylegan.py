"""train, generate and convert."""

import stylediff
from stylediff.cli.commands import Keywords


def train(keywords: Keywords) -> None:
    """Train a StyleSpace on your own images. Run it again to resume."""
    from stylediff.report import terminal

    sources = keywords.pop("sources")
    result = stylediff.train(*sources, **keywords)
    terminal.list_skipped(result.skipped, "files")
    height, width = result.size
    print(f"Trained for {result.minutes:.1f} minutes ({result.steps:,} steps) at {width} x {height} px.")
    print(f"Look at {result.folder / 'reconstructions.png'}, then compare with --space {result.space}")


def generate(keywords: Keywords) -> None:
    """Draw samples from a StyleGAN2 generator."""
    result = stylediff.generate(**keywords)
    print(f"Wrote {len(result.paths):,} images to {result.folder}")


def convert(keywords: Keywords) -> None:
    """Store a StyleGAN2 or ReStyle checkpoint as safetensors."""
    stylediff.convert(**keywords)
    print(f"Wrote {keywords['out']}")
