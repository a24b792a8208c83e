"""Images in NumPy files, read one at a time."""

import math
import zipfile
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stylediff.data.decoded import UnreadableImage
from stylediff.data.media import CHANNELS, Content, from_pixels
from stylediff.data.names import companion_word
from stylediff.data.storage import MOST_BYTES


class Array(NamedTuple):
    file: IO[bytes]
    start: int
    shape: tuple[int, ...]
    by_column: bool
    dtype: np.dtype[Any]

    @property
    def images(self) -> int:
        """Of images, if it holds any."""
        if self.dtype.kind not in "buif" or not 2 <= len(self.shape) <= 4 or sorted(self.shape[-3:])[-2] < 2:
            return 0
        # Four planes are more often four grey images than one with alpha.
        single = len(self.shape) == 2 or (len(self.shape) == 3 and (self.shape[0] == 3 or self.shape[2] in CHANNELS))
        return 1 if single else self.shape[0]


class Stack:
    """An .npz file's rows run through its `stacks` in order. `masks` counts the images in its other arrays."""

    def __init__(self, file: IO[bytes]) -> None:
        self._files = ExitStack()
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if is_zip:
            archive = zipfile.ZipFile(file)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            self.arrays = {name[:-4]: _header(self._files.enter_context(archive.open(name))) for name in names}
        else:
            self.arrays = {"": _header(file)}
        pictured = {name: array for name, array in self.arrays.items() if array.images}
        # Beside a stack, a matrix is its labels or features.
        pictured = {name: array for name, array in pictured.items() if len(array.shape) > 2} or pictured
        self.stacks = {name: array for name, array in pictured.items() if not companion_word(name)} or pictured
        self.masks = sum(array.images for name, array in pictured.items() if name not in self.stacks)
        self._whole: tuple[Array, NDArray[Any]] | None = None

    def __len__(self) -> int:
        return sum(array.images for array in self.stacks.values())

    def columns(self) -> dict[str, list[Any]]:
        """The arrays with a plain value for each image."""
        shapes = {(len(self),), (len(self), 1)}
        plain = {name: each for name, each in self.arrays.items() if each.shape in shapes and not each.dtype.hasobject}
        return {name: _values(array, 0, len(self)).tolist() for name, array in plain.items()}

    def read(self, row: float) -> Content:
        row = int(row)
        for array in self.stacks.values():
            if row < array.images:
                return from_pixels(self._image(array, row))
            row -= array.images
        raise UnreadableImage("not in the NumPy file")

    def close(self) -> None:
        self._files.close()

    def _image(self, array: Array, row: int) -> NDArray[Any]:
        shape = array.shape if array.images == 1 else array.shape[1:]
        if not array.by_column:
            return _values(array, row * math.prod(shape), math.prod(shape)).reshape(shape)
        if not self._whole or self._whole[0] is not array:
            self._whole = array, _values(array, 0, math.prod(array.shape)).reshape(array.shape, order="F")
        return self._whole[1] if array.images == 1 else np.asarray(self._whole[1][row])


def _header(file: IO[bytes]) -> Array:
    first = np.lib.format.read_magic(file) == (1, 0)
    header = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
    return Array(file, file.tell(), *header)


def _values(array: Array, start: int, count: int) -> NDArray[Any]:
    if (size := count * array.dtype.itemsize) > MOST_BYTES:
        raise UnreadableImage(f"larger than the limit of {MOST_BYTES >> 30} GiB")
    array.file.seek(array.start + start * array.dtype.itemsize)
    if len(content := array.file.read(size)) < size:
        raise UnreadableImage("truncated")
    return np.frombuffer(content, array.dtype)
