"""How much of a large real set select embeds."""

from collections.abc import Sequence

from stylediff.base.arrays import random_order, random_rows
from stylediff.base.options import option
from stylediff.base.progress import tell
from stylediff.data.items import Table
from stylediff.embedding.batch import cached_entry
from stylediff.embedding.cache import open_cache
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.load import Opened
from stylediff.embedding.sample import SEARCH_LIMIT
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.spec import EncoderSpec

# Gaps are searched for in SEARCH_LIMIT images anyway, and those hold enough of each for 500 picks. select_large.py
_IMAGES_PER_PICK = 20
_INSPECTED = 200


def sample_to_pick_from(opened: Sequence[Opened], picks: int, request: EncoderSpec) -> Table | None:
    """Of the real set, for the `picks` of all rounds. None if that would not halve the embedding."""
    dev, real = opened
    count = max(SEARCH_LIMIT, _IMAGES_PER_PICK * picks)
    if isinstance(real, Embedding) or len(real) < 2 * count:
        return None
    with open_cache(load_encoder(request, dev.encoder if isinstance(dev, Embedding) else None).spec.key) as cache:
        outside = random_order(len(real))[count:][-_INSPECTED:]
        if 2 * sum(cached_entry(real.item(row), cache) is not None for row in outside) > len(outside):
            return None
    everything = option("sample", max(map(len, opened)))
    tell(f"Embedding only a random {count:,} of the {len(real):,} real images. {everything} embeds them all.")
    return real.take(random_rows(len(real), count))
