"""A pandas or polars data frame, or an Arrow table."""

from typing import Any

from stylediff.base.errors import StyleDiffError
from stylediff.data.items import Table
from stylediff.data.media import UnreadableImage, image_field
from stylediff.data.readers.objects import items_of
from stylediff.data.records import NEEDS_COLUMN, Records, columns_of, file_column, table_of_paths


def accepts(source: Any) -> bool:
    return hasattr(source, "columns") and len(getattr(source, "shape", ())) == 2


def records_of(frame: Any) -> Records:
    if hasattr(frame, "to_pydict"):
        return dict(frame.to_pydict())
    return {str(name): frame[name].to_list() for name in frame.columns}


def read(frame: Any, name: str) -> Table:
    records = records_of(frame)
    if not len(frame):
        raise StyleDiffError(f"The data frame for {name} has no rows.")
    if column := image_column(records):
        return Table.of(name, items_of(records[column]), columns_of(records, {column}))
    if column := file_column(records):
        return table_of_paths(name, records, column)
    raise StyleDiffError(f"The data frame for {name} {NEEDS_COLUMN}. It has {list(records)[:8]}.")


def image_column(records: Records) -> str | None:
    """One that holds the images themselves."""
    firsts = {name: next((value for value in values if value is not None), None) for name, values in records.items()}
    try:
        return str(image_field({name: value for name, value in firsts.items() if not _is_path(value)}))
    except UnreadableImage:
        return None


def _is_path(value: Any) -> bool:
    return isinstance(value, str | float) or hasattr(value, "__fspath__")
