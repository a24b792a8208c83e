"""How long does a cold `select` of 500 from 50,000 take, against embedding the 50,000?

That is timed at the rate of the same run. With `--shrink N`, the sets, the picks and the sample are N times smaller.
The sets repeat the folder's images, as in first_answer.py.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import arguments, print_row
from first_answer import empty_cache, seconds_per_image, write_sets

import stylediff
from stylediff.api import large_set
from stylediff.base.files import cache_folder

REAL, DEV, K = 50_000, 3000, 500


def timed_select(dev, real):
    began = time.perf_counter()
    result = stylediff.select(dev, real, K // options.shrink)
    return len(result.dev) + len(result.real), time.perf_counter() - began


if __name__ == "__main__":
    options = arguments(__doc__, label="Smiling", shrink=1, work=Path("benchmark-data"))
    large_set.SEARCH_LIMIT //= options.shrink
    others, real = write_sets(options.folders[0], options.label, 2 * REAL // options.shrink, options.work)
    others, models = sorted(others.glob("00/*")), cache_folder() / "models"
    with TemporaryDirectory() as scratch:
        empty_cache(Path(scratch, "for the run"), models)
        (embedded, cold), (_, warm) = (timed_select(others[: DEV // options.shrink], real) for _ in range(2))
        empty_cache(Path(scratch, "for the rate"), models)
        whole = seconds_per_image(others) * REAL / options.shrink
    print_row("Images embedded", "Seconds, cold", "Again, warm", "To embed the real set", "Ratio")
    print_row(embedded, cold, warm, whole, cold / whole)
