"""The Inception Score."""

import numpy as np

from stylediff.base.arrays import Floats

SPLITS = 10


def inception_score(logits: Floats) -> tuple[float, float]:
    """Its mean and standard deviation over ten consecutive parts of the rows."""
    from scipy.special import entr, softmax

    scores = []
    for part in range(SPLITS):
        rows = logits[part * len(logits) // SPLITS : (part + 1) * len(logits) // SPLITS]
        chances = softmax(rows.astype(np.float64), axis=1)
        # The mean KL divergence from the average prediction is that one's entropy, less the mean entropy.
        scores.append(np.exp(entr(chances.mean(axis=0)).sum() - entr(chances).sum(axis=1).mean()))
    return float(np.mean(scores)), float(np.std(scores))
