"""Principal components."""

import numpy as np

from stylediff.base.arrays import Floats, blocks
from stylediff.base.blas import one_blas_thread, product


def principal_components(sets: list[Floats], keep: float) -> Floats:
    """Unit directions, as rows, that hold the share `keep` of the pooled sets' variance. The largest comes first."""
    count = sum(map(len, sets))
    mean = sum(part.sum(axis=0, dtype=np.float64) for part in sets) / count
    centred = (part[rows] - mean for part in sets for rows in blocks(len(part), 8192))
    if count < sets[0].shape[1]:
        _, singular, directions = np.linalg.svd(np.vstack(list(centred)), full_matrices=False)
        variances = singular**2
    else:
        ascending, columns = np.linalg.eigh(sum(block.T @ block for block in centred))
        variances, directions = ascending[::-1].clip(0), columns.T[::-1]
    kept: Floats = directions[: np.searchsorted(variances.cumsum(), keep * variances.sum()) + 1]
    # The sign is arbitrary; fixing it makes results repeat across machines.
    return kept * np.sign(np.take_along_axis(kept, np.abs(kept).argmax(axis=1)[:, None], 1))


@one_blas_thread()
def leading_components(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """About the first `count` directions, as rows, and their variances: far cheaper than all of them exactly."""
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], count + 8)).astype(centred.dtype)
    for _ in range(3):
        basis = np.linalg.qr(product(centred.T, product(centred, basis)))[0]
    projected = product(centred, basis)
    variances, rotation = np.linalg.eigh(projected.T @ projected / len(centred))
    return (basis @ rotation).T[::-1][:count], variances[::-1][:count].clip(0)


class Whitener:
    """Shrinks the few directions that dominate a set, so that the others can be heard."""

    def __init__(self, centred: Floats, count: int = 32) -> None:
        self.directions, variances = leading_components(centred, count)
        floor = 10 * np.square(centred).mean() + np.finfo(np.float32).tiny
        self._removed = 1 - np.sqrt(floor / (variances + floor))

    def __call__(self, vectors: Floats) -> Floats:
        whitened: Floats = vectors - product(product(vectors, self.directions.T) * self._removed, self.directions)
        return whitened
