"""Detects a change in any of many shares, batch by batch: a window-limited Shiryaev-Roberts mixture.

The likelihood ratio of "this column changed at that batch" is averaged over the columns and over a prior for the batch.
That prior adds up to 1 over a stream of any length, so one limit serves all of it. The method is self-starting: batches
that raise no alarm join the baseline.
"""

from dataclasses import dataclass, field

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.overdispersion import Dispersion, Tally, change_evidence, dispersion_of, log_likelihood

# On the log of the mixture. Ville's inequality would give 5% at 3, but each ratio is maximised over the size of the
# change, and that costs about 2. benchmarks/monitor.py
LIMIT = 5.0
# A change is over when the batches are 100 times likelier without it.
ENDING_LIMIT = float(np.log(100))
# The prior: this much is on a stream that differs from its start, and half of the rest on so many batches.
_AT_ONCE, _HALF_LIFE = 0.2, 50
# During a change, a further one must show against the changed batches too, though by this much less. They are few.
_SLACK = 8.0


@dataclass(eq=False)
class Start:
    """A batch at which a change may have begun. `changed` are the batches of an earlier change that goes on."""

    batch: int
    prior: float
    before: Tally
    changed: Tally | None
    dispersion: Dispersion
    since: Tally = field(default_factory=Tally)


@dataclass(frozen=True, eq=False)
class Evidence:
    """The log of the mixture; its likeliest start; and the log of each column's part, for that start."""

    total: float
    start: Start
    columns: Floats


class ChangeDetector:
    """`weights` are the columns' prior, [levels, features]. Batches are numbered from `first`."""

    def __init__(self, baseline: Tally, weights: Floats, rising_only: Mask | bool, first: int = 0) -> None:
        self._ordinary, self._log_weights, self._rising_only = baseline, np.log(weights, dtype=np.float32), rising_only
        self._changed: Tally | None = None
        self._starts: list[Start] = []
        self._first, self._count = first, 0

    def add(self, batch: Tally) -> None:
        now, self._count = self._count, self._count + 1
        prior = (1 - _AT_ONCE) * _HALF_LIFE / (_HALF_LIFE + now) / (_HALF_LIFE + now + 1) + _AT_ONCE * (now == 0)
        kept = self._starts[:1]
        for start in self._starts[1:]:
            # The older the starts, the further apart, so their number grows as the log of the stream's length.
            if now - (place := start.batch - self._first) < 3 * (place & -place):
                kept.append(start)
            else:
                kept[-1].prior += start.prior
        newest = Start(self._first + now, prior, self._ordinary, self._changed, dispersion_of(self._ordinary))
        self._starts = [*kept, newest]
        for start in self._starts:
            start.since += batch
        if self._changed is None:
            self._ordinary += batch
        else:
            self._changed += batch

    def evidence(self, levels: int | None = None) -> Evidence:
        """From the rarest `levels`, or from all. The last batch must have some trials."""
        found = []
        for start in self._starts:
            columns = change_evidence(start.before, start.since, start.dispersion)
            if start.changed is not None:
                columns = np.minimum(columns, change_evidence(start.changed, start.since, start.dispersion) + _SLACK)
            columns *= ~(self._rising_only & (start.since.shares < start.before.shares))
            columns = (columns + self._log_weights)[:levels]
            peak = float(columns.max())
            # Clipped, because denormal numbers are slow.
            total = peak + np.log(np.exp((columns - peak).clip(-60)).sum() * start.prior)
            found.append(Evidence(float(total), start, columns))
        best = max(found, key=lambda each: each.total)
        return Evidence(float(np.logaddexp.reduce([each.total for each in found])), best.start, best.columns)

    def begin_change(self, batch: int) -> None:
        """The batches from this one on are not ordinary."""
        start = min(self._starts, key=lambda each: abs(each.batch - batch))
        self._ordinary, self._changed, self._starts = start.before, start.since, []

    def end_change(self) -> None:
        if self._changed is not None:
            self._changed, self._starts = None, []


def likeliest_onset(hits: Indices, trials: Indices, usual: float, rising: bool) -> int:
    """The batch from which a share has differed from the `usual`, by maximum likelihood."""
    hits, trials = (np.cumsum(counts[::-1])[::-1] for counts in (hits, trials))
    shares = hits / trials.clip(1)
    gains = trials * (log_likelihood(shares, shares) - log_likelihood(shares, np.asarray(usual)))
    return int((gains * ((shares > usual) == rising)).argmax())


def cusum(steps: Floats) -> float:
    """Page's statistic after these log likelihood ratios: their largest sum that runs to the end, or 0."""
    return float(np.cumsum(steps[::-1]).max(initial=0))
