"""Training images: decoded when first drawn, and kept on disk, so that a set need not fit in memory."""

import hashlib
import os
import shutil
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import IO

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import cache_folder, scratch_file
from stylediff.base.threads import threaded_map
from stylediff.data.decode import Decoded, decode_item, digest_of, load_item
from stylediff.data.items import Item, Table
from stylediff.data.media import UnreadableImage
from stylediff.embedding.embedded import Skipped
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.protocol import Encoder
from stylediff.stylegan.model import signed_pixels

_MEASURED, _FINGERPRINTED = 48, 128


@dataclass(frozen=True, eq=False)
class Batch:
    """`pixels` are [images, 3, height, width], from -1 to 1."""

    pixels: Tensor
    indices: Indices


class TrainingSet:
    """The images of all sources. A source is drawn by the root of its size, so that a small one is still learnt."""

    def __init__(self, sources: Sequence[Table]) -> None:
        self._sources = sources
        self._starts = np.cumsum([0, *map(len, sources)])
        self._chances = np.sqrt(np.diff(self._starts)) / np.sqrt(np.diff(self._starts)).sum()
        self._favoured: Indices | None = None
        self.skipped: dict[int, Skipped] = {}

    def __len__(self) -> int:
        return int(self._starts[-1])

    def identity(self) -> str:
        """Of the files' names alone, so it is the same after the data has moved."""
        names = (os.path.basename(table.name_of(index)) for table in self._sources for index in range(len(table)))
        return hashlib.sha256(os.fsencode("\0".join(names))).hexdigest()[:16]

    def contents(self) -> list[str | None]:
        """Digests of a fixed sample, which tell apart sets whose names are alike. None for what cannot be read."""
        items = (table.item(row) for table in self._sources for row in random_rows(len(table), _FINGERPRINTED))
        return list(threaded_map(_digest, items))

    def typical_size(self) -> tuple[int, int]:
        """The median height and width, each source counting as often as it is drawn."""
        sizes, weights = [], []
        for table, start, chance in zip(self._sources, self._starts, self._chances, strict=False):
            images = [image for row in random_rows(len(table), _MEASURED) if (image := self._size(start + row))]
            if not images:
                first = next(entry for index, entry in self.skipped.items() if index >= start)
                raise StyleDiffError(f"The images in {table.name} cannot be read. One is {first.path}: {first.reason}.")
            sizes += images
            weights += [chance / len(images)] * len(images)
        height, width = np.quantile(sizes, 0.5, axis=0, method="inverted_cdf", weights=weights)
        return int(height), int(width)

    def embed(self, encoder: Encoder, at_most: int, seconds: float | None) -> tuple[Floats, Indices]:
        """Vectors and indices of a random sample. It makes up half of what is drawn from then on."""
        sets = embed_tables(self._sources, encoder, EmbedOptions(-(-at_most // len(self._sources)), seconds))
        self._favoured = np.concatenate([start + side.indices for start, side in zip(self._starts, sets, strict=False)])
        return np.vstack([side.vectors for side in sets]), self._favoured

    def draw(self, number: int, random: np.random.Generator) -> list[int]:
        sources = random.choice(len(self._sources), number, p=self._chances)
        first, last = self._starts[sources], self._starts[sources + 1]
        indices = random.integers(first, last)
        if self._favoured is not None:
            favoured = self._favoured[random.integers(*np.searchsorted(self._favoured, [first, last]))]
            indices = np.where(random.random(number) < 0.5, favoured, indices)
        return list(map(int, indices))

    def frame(self, index: int, size: tuple[int, int]) -> Image.Image | None:
        """The whole picture, stretched to `size` as the encoder will see it later."""
        decoded = self._decode(index, 2 * max(size))
        return decoded.pixels.resize(size[::-1], Image.Resampling.BILINEAR) if decoded else None

    def _size(self, index: int) -> tuple[int, int] | None:
        decoded = self._decode(index, 1)
        return (decoded.height, decoded.width) if decoded else None

    def _decode(self, index: int, at_least: int) -> Decoded | None:
        source = int(np.searchsorted(self._starts, index, "right")) - 1
        table, row = self._sources[source], int(index - self._starts[source])
        try:
            if row in table.excluded:
                raise UnreadableImage(table.excluded[row])
            return None if index in self.skipped else decode_item(table.item(row), at_least)
        except UnreadableImage as reason:
            self.skipped[index] = Skipped(table.name_of(row), str(reason))
            return None


def _digest(item: Item) -> str | None:
    try:
        return digest_of(load_item(item)).hex()[:16]
    except UnreadableImage:
        return None


class Frames:
    """A training set at one size."""

    def __init__(self, images: TrainingSet, size: tuple[int, int], device: str, store: IO[bytes]) -> None:
        self._images, self._size, self._device, self._store = images, size, device, store
        self._offsets: dict[int, int] = {}
        self._bytes = 3 * size[0] * size[1]
        self._room = shutil.disk_usage(cache_folder()).free // 4 // self._bytes
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._images)

    def batch(self, number: int, seed: Sequence[int]) -> Batch:
        return self._on_device(self._drawn(number, seed))

    def batches(self, number: int, seed: int, first: int) -> Generator[Batch, None, None]:
        """Batch i depends only on the seed and on i, so a resumed run sees what an unbroken one would."""
        with closing(threaded_map(lambda step: self._drawn(number, [seed, step]), count(first))) as drawn:
            # Not in the threads: Apple's devices abort when several use them at once.
            yield from map(self._on_device, drawn)

    def _on_device(self, batch: Batch) -> Batch:
        return replace(batch, pixels=batch.pixels.to(self._device))

    def _drawn(self, number: int, seed: Sequence[int]) -> Batch:
        """Half of the images are mirrored."""
        random, frames = np.random.default_rng(seed), list[tuple[int, Image.Image]]()
        while len(frames) < number:
            if len(self._images.skipped) == len(self._images):
                raise StyleDiffError("None of the training images can be read any more.")
            drawn = self._images.draw(number - len(frames), random)
            frames += [(index, frame) for index in drawn if (frame := self._frame(index))]
        pixels = signed_pixels(ImageOps.mirror(frame) if random.random() < 0.5 else frame for _, frame in frames)
        return Batch(torch.from_numpy(pixels), np.array([index for index, _ in frames]))

    def _frame(self, index: int) -> Image.Image | None:
        with self._lock:
            if index in self._offsets:
                self._store.seek(self._offsets[index])
                return Image.frombytes("RGB", self._size[::-1], self._store.read(self._bytes))
        frame = self._images.frame(index, self._size)
        with self._lock:
            if frame and len(self._offsets) < self._room:
                self._offsets[index] = self._store.seek(0, os.SEEK_END)
                self._store.write(frame.tobytes())
        return frame


@contextmanager
def open_frames(images: TrainingSet, size: tuple[int, int], device: str) -> Iterator[Frames]:
    with scratch_file() as store:
        yield Frames(images, size, device, store)
