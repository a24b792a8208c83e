"""The optional dependency on torch, and the device that it runs on."""

import os
import platform
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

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
    """In float32, whatever the program around it has set. TF32 or autocast would move results by more than rounding.

    One thread at a time: the switches are global, Apple's devices allow no more, and torch uses every core by itself.
    """
    import torch

    with _running, torch.inference_mode(), torch.autocast(best_device(), enabled=False), ExitStack() as undo:
        backends: Any = torch.backends
        if hasattr(backends, "fp32_precision"):  # From torch 2.9, which raises if the older switch is used as well.
            # From the top down, so that a switch that follows its parent is left to follow it.
            matmuls = backends.cuda.matmul, backends.mkldnn.matmul
            for owner in backends, backends.cudnn, backends.cudnn.conv, backends.mkldnn.conv, *matmuls:
                if (before := owner.fp32_precision) != "ieee":
                    undo.callback(setattr, owner, "fp32_precision", before)
                    owner.fp32_precision = "ieee"
        else:
            undo.enter_context(backends.cudnn.flags(enabled=True, allow_tf32=False))
        if (before := torch.get_float32_matmul_precision()) != "highest":
            undo.callback(torch.set_float32_matmul_precision, before)
            torch.set_float32_matmul_precision("highest")
        yield
