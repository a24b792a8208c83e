"""Findings of kind `health`."""

from collections.abc import Iterator

import numpy as np

from stylediff.embedding.sample import Sample
from stylediff.features.health import Fault
from stylediff.stats.proportions import excess_p_value, wilson_interval
from stylediff.stats.significance import HEALTH_LEVEL
from stylediff.stats.wasserstein import wasserstein
from stylediff.tasks.compare.examples import PER_ROW
from stylediff.tasks.compare.results import Example, Examples, Finding, Profile, Share, Side


def health_findings(
    faults: list[Fault], sample: Sample, normalize: bool, level_share: float = 1.0
) -> Iterator[Finding]:
    for fault in faults:
        excess = [excess_p_value(*fault.least[side], *fault.counts[1 - side]) for side in (0, 1)]
        side = int(np.argmin(excess))
        if (p_value := 2 * len(faults) * excess[side] / level_share) > HEALTH_LEVEL:
            continue
        more_in: Side = "b" if side else "a"
        share_a, share_b = (
            Share(count / total, *wilson_interval(count / total, total)) for count, total in fault.counts
        )
        a, b = ((np.arange(total) < count)[:, None] for count, total in fault.counts)
        rows = np.flatnonzero(fault.flags[side])
        rows = rows[:: max(1, len(rows) // PER_ROW)][:PER_ROW].tolist()
        yield Finding(
            name=fault.name,
            kind="health",
            more_in=more_in,
            distance=float(wasserstein(a, b, normalize)[0]),
            p_value=p_value,
            shape="shift",
            share_a=share_a,
            share_b=share_b,
            examples=Examples(tuple(Example(more_in, row, sample.whole[side].path(row)) for row in rows)),
            profile=Profile(fault.flags[0].astype(np.float32), fault.flags[1].astype(np.float32), 0.5),
        )
