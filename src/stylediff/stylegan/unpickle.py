"""Reads the two kinds of pickle that published models come in, without running code from them."""

import argparse
import io
import pickle
import re
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from stylediff.base.errors import StyleDiffError


class _Settings(dict[str, Any]):
    """Stands in for NVIDIA's EasyDict."""


class _Inert:
    """Stands in for NumPy's scalars and arrays, which hold only constants that follow from the shapes."""

    def __init__(self, *arguments: object) -> None: ...

    def __setstate__(self, state: object) -> None: ...


def _rebuild_tensor(storage: Any, offset: int, size: Any, stride: Any, *_: object) -> torch.Tensor:
    flat = torch.empty(0, dtype=storage.dtype).set_(storage)
    return flat.as_strided(size, stride, offset)


_NVIDIA_NAMES: dict[str, Callable[..., Any]] = {
    # A module comes with its source text, which an ordinary load executes. Only its attributes are kept.
    "torch_utils.persistence._reconstruct_persistent_obj": lambda module: dict(module["state"]),
    "dnnlib.util.EasyDict": _Settings,
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _rebuild_tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    # The function of this name in torch does an unrestricted load.
    "torch.storage._load_from_bytes": lambda content: torch.load(io.BytesIO(content), "cpu", weights_only=True),
    # Up to Python 3.7, a pickle builds a set by calling this.
    "builtins.set": set,
    "numpy.dtype": _Inert,
    "numpy.ndarray": _Inert,
    **{
        f"numpy.{core}.{name}": _Inert
        for core in ("core", "_core")
        for name in ("multiarray.scalar", "multiarray._reconstruct", "numeric._frombuffer")
    },
}


class _NvidiaUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("dnnlib.tflib"):
            raise StyleDiffError("It is a TensorFlow model. Convert it with legacy.py from stylegan2-ada-pytorch.")
        if f"{module}.{name}" not in _NVIDIA_NAMES:
            raise _not_allowed(f"{module}.{name}")
        return _NVIDIA_NAMES[f"{module}.{name}"]


def _not_allowed(name: str) -> StyleDiffError:
    return StyleDiffError(f"It names {name!r}, which is not allowed in a model file. Nothing in it was run.")


def read_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        start = file.read(4)
    # A file from torch.save is a zip archive, or before torch 1.6 starts with a pickled magic number.
    is_zip, is_old_torch = start.startswith(b"PK"), start == b"\x80\x02\x8a\x0a"
    if not is_zip and not start.startswith(b"\x80"):
        raise StyleDiffError("It is neither a torch file nor a pickle. If it was downloaded, download it again.")
    try:
        if is_zip or is_old_torch:
            with torch.serialization.safe_globals([argparse.Namespace]):
                return torch.load(path, "cpu", weights_only=True, mmap=is_zip)
        with path.open("rb") as file:
            return _NvidiaUnpickler(file).load()
    except StyleDiffError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly every type.
        if refused := re.search(r"GLOBAL (\S+)", str(error)):
            raise _not_allowed(refused[1]) from None
        raise StyleDiffError("It is truncated or damaged. Download it again.") from error
