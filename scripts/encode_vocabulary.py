"""Rewrites the shipped phrase vectors. Run it after changing a vocabulary file or a template."""

import numpy as np

from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.siglip import SiglipTextEncoder
from stylediff.features.vocabulary import SHIPPED_VECTORS, encode_phrases, read_phrases

if __name__ == "__main__":
    topics = read_phrases()
    phrases = list(topics)
    np.savez(
        SHIPPED_VECTORS,
        phrases=phrases,
        topics=list(topics.values()),
        vectors=encode_phrases(SiglipTextEncoder(Checkpoint()), phrases),
    )
