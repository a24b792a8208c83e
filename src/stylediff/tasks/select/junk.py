"""Images that differ from a development set without being worth labelling."""

import numpy as np

from stylediff.base.arrays import Floats, Mask, blocks, random_rows
from stylediff.data.properties import is_featureless
from stylediff.embedding.embedded import Embedding
from stylediff.stats.neighbours import nearest, squared_lengths

# Where more than this share looks like noise, it is what the data is: fabric, gravel, a field from above.
_MOST_FEATURELESS = 0.2
# In squared distances from the centre: an ordinary image's is 1, and two ordinary images are 2 apart.
_STRAY = 4


def is_junk(dev: Embedding, real: Embedding) -> Mask:
    """For each real image: blank, noise, or like no other."""
    junk = _is_stray(real.vectors)
    if dev.properties is not None and real.properties is not None:
        featureless = is_featureless(real.properties)
        if max(featureless.mean(), is_featureless(dev.properties).mean()) <= _MOST_FEATURELESS:
            junk |= featureless
    return junk


def _is_stray(vectors: Floats) -> Mask:
    """Far from the rest and alone. A rare mode is far too, but its images have each other."""
    centre = vectors[random_rows(len(vectors), 5000)].mean(axis=0)
    lengths = np.concatenate([squared_lengths(vectors[rows] - centre) for rows in blocks(len(vectors), 8192)])
    limit = _STRAY * np.quantile(lengths, 0.75)
    stray: Mask = lengths > limit
    if stray.sum() > 1:
        far = vectors[stray] - centre
        stray[stray] = nearest(far, far, 1)[1][:, 0] > limit
    return stray
