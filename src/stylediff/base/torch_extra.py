"""The optional dependency on torch."""

from importlib.util import find_spec

from stylediff.base.errors import StyleDiffError


def require_extra(feature: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise StyleDiffError(f"{feature} needs the torch extra. In the stylediff checkout, run: pip install '.[torch]'")


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
