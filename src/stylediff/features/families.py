"""The families that a comparison searches. A new one is a function from a Context, and a line here."""

from collections.abc import Callable

from stylediff.features import columns, directions, file_properties, phrases
from stylediff.features.family import Context, Family

FAMILIES: tuple[Callable[[Context], Family | None], ...] = (
    directions.named_axes,
    phrases.vocabulary_phrases,
    phrases.asked_phrases,
    directions.unnamed_directions,
    file_properties.pixel_properties,
    file_properties.encoding_properties,
    columns.table_columns,
)
