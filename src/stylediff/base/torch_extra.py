"""The optional dependency on torch, and the device that it runs on."""

import os
import platform
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from stylediff.base.errors import StyleDiffError

_running = threading.RLock()


def require_extra(feature: str, *packages: str, extra: str = "torch") -> None:
    if not all(map(find_spec, packages)):
        raise StyleDiffError(
            f"{feature} needs the {extra} extra. In the stylediff checkout, run: pip install '.[{extra}]'"
        )


def gpu() -> str | None:
    """The GPU to use, if any. Importing torch takes seconds, so that is done only where there may be one."""
    if chosen := os.environ.get("STYLEDIFF_DEVICE"):
        if chosen not in {"cpu", "cuda", "mps"}:
            raise StyleDiffError(f"STYLEDIFF_DEVICE must be cpu, cuda or mps, not '{chosen}'.")
        return None if chosen == "cpu" else chosen
    likely = platform.system() == "Darwin" or os.path.exists("/dev/nvidiactl") or shutil.which("nvidia-smi")
    if not likely or not find_spec("torch"):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None


def best_device() -> str:
    import torch

    if (device := gpu()) and not getattr(torch, device).is_available():
        raise StyleDiffError(f"STYLEDIFF_DEVICE is {device}, but torch finds no such device here.")
    return device or "cpu"


@contextmanager
def exact_inference() -> Iterator[None]:
    """CUDA's default TF32 would move results by more than float32's rounding.

    One thread at a time: that switch is global, Apple's devices allow no more, and torch uses every core by itself.
    """
    import torch

    with _running, torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield
