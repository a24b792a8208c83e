"""The picks of earlier rounds."""

import os
from typing import Any

import numpy as np

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.folders import has_image_suffix
from stylediff.data.items import Table
from stylediff.data.storage import absolute
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Opened, open_source
from stylediff.tasks.select.results import Cover


def open_rounds(picked: Any, real: Opened) -> list[Opened]:
    """`picked` is a selection or any source, or a list of those."""
    if picked is None:
        return []
    rounds = picked if isinstance(picked, list | tuple) and all(map(_is_set, picked)) else [picked]
    opened = (
        each.real.table.take([pick.row for pick in each.picks])
        if isinstance(each, Cover)
        else open_source(each, "the earlier picks")
        for each in rounds
    )
    return [_found_in(real, each) if isinstance(each, Table) else each for each in opened]


def _is_set(value: Any) -> bool:
    if isinstance(value, str | os.PathLike):
        return not has_image_suffix(os.fspath(value))
    return isinstance(value, Cover | Embedding)


def _found_in(real: Opened, picks: Table) -> Opened:
    """Where the real set is stored vectors, its images may be elsewhere, or may never have been files."""
    if isinstance(real, Embedding) and real.table.items is None:
        index = picks.columns.get("index")
        wanted = index.values if index else picks.positions if picks.items is None else None
        if wanted is not None and np.isin(wanted, real.indices).all():
            return real.take(np.isin(real.indices, wanted))
    elif isinstance(real, Embedding) and picks.file_of(0):
        rows = {absolute(path): row for row, path in enumerate(real.paths)}
        names = [absolute(picks.name_of(row)) for row in range(len(picks))]
        if all(name in rows for name in names):
            return real.take([rows[name] for name in names])
    if picks.items is None:
        raise StyleDiffError(f"{option('picked')} has rows of other vectors than the real set's. Give those vectors.")
    return picks
