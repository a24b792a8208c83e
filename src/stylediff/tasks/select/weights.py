"""The weights that a user gives the real images."""

import numpy as np
from numpy.typing import ArrayLike

from stylediff.base.arrays import Floats, as_array
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.items import Table


def read_weights(table: Table, weight_by: str | ArrayLike | None) -> Floats | None:
    """One for each entry of the source, whether or not it can be read. An empty cell counts as the median."""
    if weight_by is None:
        return None
    weights = np.full(table.positions.max() + 1, np.nan)
    if isinstance(weight_by, str):
        column = table.columns.get(weight_by.lower())
        if column is None or column.kind != "number":
            numeric = ", ".join(name for name, each in table.columns.items() if each.kind == "number") or "none"
            raise StyleDiffError(f"{table.name} has no column of numbers named '{weight_by}'. It has: {numeric}.")
        weights[table.positions] = column.values
    elif (given := as_array(weight_by)).shape == (len(table),) and given.dtype.kind in "biuf":
        weights[table.positions] = given
    else:
        raise StyleDiffError(f"{option('weight_by')} needs a number for each of the real set's {len(table):,} images.")
    known = weights[~np.isnan(weights)]
    if not known.any() or known.min() < 0 or np.isinf(known).any():
        raise StyleDiffError(f"{option('weight_by')} needs finite weights of 0 or more, and some above 0.")
    return np.asarray(np.nan_to_num(weights, nan=np.median(known)) / known.max())
