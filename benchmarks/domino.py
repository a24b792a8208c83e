"""Domino's error-aware mixture model (Eyuboglu et al. 2022, arXiv 2203.14960), with the paper's settings."""

import numpy as np

COMPONENTS, DIMENSIONS, GAMMA, NOISE = 25, 128, 10, 0.001
MOST_STEPS, TOLERANCE = 100, 1e-3


def domino(vectors, labels, predictions, rng):
    """[slices, images]: each image's log odds of being in each slice. The slice that is most often wrong comes first.

    A slice is a diagonal Gaussian over the embedding, and a distribution each over labels and over predictions.
    """
    centred = vectors - vectors.mean(axis=0)
    points = (centred @ np.linalg.eigh(centred.T @ centred)[1][:, -DIMENSIONS:]).astype(np.float64)
    classes = max(labels.max(), predictions.max()) + 1
    one_hot = [np.eye(classes)[each] for each in (labels, predictions)]
    # Each slice starts as one cell of the confusion matrix.
    cells = np.arange(COMPONENTS) % classes**2
    shares = ((labels * classes + predictions)[:, None] == cells) + rng.uniform(0, NOISE, (len(points), COMPONENTS))
    shares /= shares.sum(axis=1, keepdims=True)
    bound = -np.inf
    for _ in range(MOST_STEPS):
        sizes = shares.sum(axis=0)[:, None] + 1e-12
        means = shares.T @ points / sizes
        variances = shares.T @ points**2 / sizes - means**2 + 1e-6
        chances = [shares.T @ each / sizes for each in one_hot]
        joint = points @ (means / variances).T - points**2 @ (0.5 / variances).T
        joint += np.log(sizes[:, 0]) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        joint += GAMMA * sum(each @ np.log(chance + 1e-12).T for each, chance in zip(one_hot, chances, strict=True))
        peak = joint.max(axis=1, keepdims=True)
        shares = np.exp((joint - peak).clip(-100))
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        bound, before = (peak + np.log(totals)).mean(), bound
        if abs(bound - before) < TOLERANCE:
            break
    second = np.partition(joint, -2, axis=1)[:, [-2]]
    odds = joint - np.where(joint == peak, second, peak)
    wrongness = np.abs(chances[0] - chances[1]).sum(axis=1).round(3) * (sizes[:, 0] >= 10)
    return odds.T[np.lexsort((-sizes[:, 0], -wrongness))]
