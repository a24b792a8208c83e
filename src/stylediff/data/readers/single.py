"""One file that holds many images: an archive, a clip, a Parquet file or a stack."""

import os

from stylediff.data.expansion import split_span
from stylediff.data.inventory import kind_of, table_of_files
from stylediff.data.items import Item, Table
from stylediff.data.kinds import kind_by_name, unsupported
from stylediff.data.storage import is_remote


def accepts(path: str) -> bool:
    file = split_span(path)[0]
    if not is_remote(file) and not os.path.exists(file):
        return False
    return bool(unsupported(file)) or (kind_by_name(file) if is_remote(file) else kind_of(file)) not in {None, "image"}


def read(path: str, name: str) -> Table:
    return table_of_files(name, [path]) if split_span(path)[0] == path else Table.of(name, [Item(path)])
