"""A layout of vectors in the plane."""

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.stats.components import leading_components
from stylediff.stats.neighbours import nearest

_COMPONENTS, _NEIGHBOURS, _STEPS = 32, 15, 50
# The pull of every point toward one hub. Without it, unconnected clusters fly apart and shrink to dots.
_GRAVITY = 0.004


def neighbour_layout(vectors: Floats) -> Floats:
    """[points, 2]: a force-directed layout (Fruchterman and Reingold, 1991) of the shared-nearest-neighbour graph."""
    import rustworkx

    count, centred = len(vectors), vectors - vectors.mean(axis=0)
    centred = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
    points = centred @ leading_components(centred, _COMPONENTS)[0].T
    # Equal points have no direction in which to push each other apart.
    start = np.pad(points, [(0, 0), (0, 2)])[:, :2] / (2 * np.abs(points).max() or 1)
    start = start + np.random.default_rng(0).normal(0, 1e-3, start.shape)
    degree = min(_NEIGHBOURS, count - 1)
    own, other = np.arange(count).repeat(degree), nearest(points, points, degree)[0].ravel()
    near = np.eye(count, dtype=bool)
    near[own, other] = True
    weights = ((near[own] & near[other]).sum(axis=1) / (degree + 1)) ** 3

    graph: rustworkx.PyGraph[None, float] = rustworkx.PyGraph(multigraph=False)
    graph.extend_from_weighted_edge_list(list(zip(own.tolist(), other.tolist(), weights.tolist(), strict=True)))
    graph.extend_from_weighted_edge_list([(count, point, _GRAVITY) for point in range(count)])
    initial = {point: (x, y) for point, (x, y) in enumerate([*start.tolist(), (0, 0)])}
    placed = rustworkx.spring_layout(graph, initial, adaptive_cooling=False, num_iter=_STEPS, weight_fn=float, seed=0)
    return np.array([placed[point] for point in range(count)])
