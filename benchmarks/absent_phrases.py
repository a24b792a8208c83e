"""Asks far-apart pairs about 200 things that neither set has. Each folder is compared with its restyled versions.

The folders must show none of the vocabulary's food, animals, aerial views or medical images. That is model-judged.
"""

from pathlib import Path

import numpy as np
from altered import RESTYLES, restyled
from common import arguments, print_row

import stylediff
from stylediff.features.vocabulary import read_phrases

TOPICS = {"food", "animals", "aerial", "medical"}

if __name__ == "__main__":
    options = arguments(__doc__, seed=1000, work=Path("benchmark-data"))
    rng, phrases = (
        np.random.default_rng(options.seed),
        [name for name, topic in read_phrases().items() if topic in TOPICS],
    )
    print_row("Pair", "Significant, of 200", "With a share above 1%", "Which")
    for folder in options.folders:
        for style in RESTYLES:
            (a, _), (b, _) = restyled(folder, style, options.work)
            asked = stylediff.compare(
                a, b, ask=rng.choice(phrases, 200, False).tolist(), only_asked=True, sample=400
            ).asked
            significant = [finding.name for finding in asked if finding.significant]
            counted = [finding.name for finding in asked if max(finding.share_a.value, finding.share_b.value) > 0.01]
            print_row(
                f"{folder.name}, {style.__name__}", len(significant), len(counted), ", ".join({*significant, *counted})
            )
