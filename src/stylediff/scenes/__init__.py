"""Street scenes with known factors: ground truth for the demo and the tests."""

from .renderer import render
from .scene import Scene, sample_scenes

__all__ = ["Scene", "render", "sample_scenes"]
