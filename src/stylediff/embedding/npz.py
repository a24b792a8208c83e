"""Our .npz files: plain arrays, and a JSON record called 'stylediff'."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, passing_blocks
from stylediff.base.errors import StyleDiffError, require_known_format
from stylediff.base.files import replacing
from stylediff.base.options import option
from stylediff.embedding.migration import from_format_1
from stylediff.encoders.spec import EncoderSpec

FORMAT_VERSION = 2

Arrays = Mapping[str, NDArray[Any]]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise StyleDiffError(f"{path} is damaged, or is not a NumPy file of plain numbers. Write it again.") from None


def array_names(path: Path) -> set[str]:
    with reading(path), zipfile.ZipFile(path) as archive:
        return {name.removesuffix(".npy") for name in archive.namelist()}


def read_arrays(path: Path, wanted: Sequence[str]) -> Arrays:
    present = array_names(path).intersection(wanted)
    with reading(path), np.load(path) as stored:
        return {name: stored[name] for name in present}


def read_about(arrays: Arrays, path: Path) -> dict[str, Any]:
    """In the present format. Empty for a file from another program."""
    with reading(path):
        about: dict[str, Any] = json.loads(arrays["stylediff"].item()) if "stylediff" in arrays else {}
        version = about.get("version", FORMAT_VERSION)
        about = from_format_1(about) if version == 1 else about
    require_known_format(version, FORMAT_VERSION, path)
    return about


def spec_in(about: dict[str, Any], path: Path) -> EncoderSpec | None:
    try:
        return EncoderSpec(**about["encoder"]) if about.get("encoder") else None
    except (TypeError, StyleDiffError):
        raise StyleDiffError(
            f"{path} records an encoder that this stylediff does not know. Upgrade to read it."
        ) from None


def probe_in(arrays: Arrays, width: int, path: Path) -> Floats | None:
    probe = arrays.get("probe")
    if probe is not None and (probe.shape[1:] != (width,) or len(probe) < 2 or probe.dtype.kind != "f"):
        raise StyleDiffError(f"The probe in {path} is damaged. Write the file again.")
    return probe


def require_writable(path: Path, kind: str) -> None:
    """It may replace only a file of ours with the array `kind`."""
    if (path := path.expanduser()).suffix.lower() != ".npz":
        raise StyleDiffError(f"The output file must end in .npz, unlike {path}.")
    empty = not path.exists() or (path.is_file() and not path.stat().st_size)
    if not empty and not (zipfile.is_zipfile(path) and {"stylediff", kind} <= array_names(path)):
        raise StyleDiffError(
            f"{path} exists, and this command did not write it. Move it, or give another name as {option('out')}."
        )


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any] | None], about: dict[str, Any], kind: str) -> None:
    """An array that is None is left out."""
    require_writable(path, kind)
    with replacing(path.expanduser()) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, array in {
            **arrays,
            "stylediff": np.array(json.dumps({"version": FORMAT_VERSION, **about}).encode()),
        }.items():
            if array is None:
                continue
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                # Not np.savez, which would hold all of a mapped array in memory.
                header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
                np.lib.format.write_array_header_1_0(file, header)
                for _, block in passing_blocks(np.atleast_1d(array)):
                    file.write(block.tobytes())
