"""Tells whether two machines compute an encoder alike, from its vectors of fixed test pictures: its probe."""

from itertools import combinations
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError

# Other rounding gives a shift of up to about 0.001, and scaling activations by row 0.013 or more.
MOST_SHIFT = 0.006


@runtime_checkable
class Probed(Protocol):
    """An encoder in low precision, whose vectors can depend on the machine."""

    def probe(self) -> Floats: ...


def probe_of(encoder: object) -> Floats | None:
    return encoder.probe() if isinstance(encoder, Probed) else None


def probe_pictures(side: int) -> list[NDArray[np.uint8]]:
    """Charts of 4 x 4 flat colours, on which a change of quantisation shows most. Stored probes depend on them."""
    row, column = np.mgrid[:side, :side] * 4 // side
    return [
        np.stack([50 * column + tint, 50 * row + 40, np.full_like(row, 90 + tint)], -1).astype(np.uint8)
        for tint in (0, 9, 18)
    ]


def shift(first: Floats, second: Floats) -> float:
    """The mean product between different pictures' differences: the squared length of what they have in common.

    In an 8-bit graph, the slightest change of rounding moves each vector far, but each in its own direction.
    """
    differences = first.astype(np.float64) - second
    products = differences @ differences.T
    return float(products[np.triu_indices(len(products), 1)].mean())


def probes_agree(first: Floats | None, second: Floats | None) -> bool:
    """Vectors without a probe are taken on trust."""
    return first is None or second is None or (first.shape == second.shape and shift(first, second) <= MOST_SHIFT)


def require_agreeing_probes(*named: tuple[str, Floats | None]) -> None:
    for (name, probe), (other_name, other) in combinations(named, 2):
        if not probes_agree(probe, other):
            raise StyleDiffError(
                f"{name} and {other_name} were embedded on machines that compute the encoder differently, which would "
                "show as a false difference. Embed both from their images on one machine."
            )
