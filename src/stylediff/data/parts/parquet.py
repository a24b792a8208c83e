"""Parquet files, whose images may be embedded as the Hub stores them, through PyArrow."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np

from stylediff.data.decoded import UnreadableImage, require_formats
from stylediff.data.names import IMAGE_FIELDS, companion_word

_ROWS_AT_ONCE = 16


class Rows:
    """`embedded` is the column that holds the images' bytes, if one does."""

    def __init__(self, file: IO[bytes]) -> None:
        require_formats("Parquet", "pyarrow")
        import pyarrow.parquet

        # With a buffer, a row group is read page by page, and may be larger than memory.
        self._file: Any = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        metadata = self._file.metadata
        self._starts = np.cumsum([0, *(metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))])
        self._binary = [column.path for column in self._file.schema if _holds_bytes(column)]
        self.embedded = _image_column(self._binary)
        self._batches: Iterator[Any] = iter(())
        self._group, self._first, self._batch = -1, 0, list[Any]()

    def __len__(self) -> int:
        return int(self._starts[-1])

    def columns(self) -> dict[str, list[Any]]:
        """Those with one plain value a row. Classes have their names, and an image that is not embedded its path."""
        plain = [c.path for c in self._file.schema if not c.max_repetition_level and c.path not in self._binary]
        table = self._file.read(plain, use_threads=False).flatten()
        columns = {name.removesuffix(".path"): table[name].to_pylist() for name in table.column_names}
        with suppress(KeyError, TypeError, ValueError):
            for name, feature in json.loads(self._file.schema_arrow.metadata[b"huggingface"])["info"][
                "features"
            ].items():
                if name in columns and "names" in feature:
                    columns[name] = list(map(dict(enumerate(feature["names"])).get, columns[name]))
        return columns

    def has_images(self) -> bool:
        """The Hub's layout also serves for paths, with every row's bytes missing."""
        if self.embedded is None:
            return False
        column = [each.path for each in self._file.schema].index(self.embedded)
        chunks = (self._file.metadata.row_group(group).column(column) for group in range(len(self._starts) - 1))
        return any(not chunk.statistics or chunk.statistics.null_count != chunk.num_values for chunk in chunks)

    def read(self, row: float) -> bytes:
        if self.embedded is None or row >= len(self):
            raise UnreadableImage("not in the Parquet file")
        group = int(np.searchsorted(self._starts, row, "right")) - 1
        if group != self._group or row < self._first:
            self._batches = self._file.iter_batches(_ROWS_AT_ONCE, [group], [self.embedded], use_threads=False)
            self._group, self._first, self._batch = group, int(self._starts[group]), []
        while row >= self._first + len(self._batch):
            self._first += len(self._batch)
            self._batch = next(self._batches).column(0)
        cell = self._batch[int(row) - self._first].as_py()
        if not (content := cell.get("bytes") if isinstance(cell, dict) else cell):
            raise UnreadableImage("the row holds no image")
        return bytes(content)

    def close(self) -> None:
        self._batches = iter(())


def _holds_bytes(column: Any) -> bool:
    return bool(column.physical_type == "BYTE_ARRAY" and column.logical_type.type == "NONE")


def _image_column(binary: list[str]) -> str | None:
    single = {path.removesuffix(".bytes").lower(): path for path in binary if "." not in path.removesuffix(".bytes")}
    named = [single[name] for name in IMAGE_FIELDS if name in single]
    likely = [path for name, path in single.items() if not companion_word(name)]
    if not named and len(likely) > 1:
        raise UnreadableImage(f"cannot tell which of the columns {likely} is the image; call one 'image'")
    return next(iter(named + likely), None)
