"""When a finding began, whether it is beyond the ordinary, and when it is over."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.stats.overdispersion import Tally, change_evidence, dispersion_of, log_likelihood
from stylediff.stats.sequential import ENDING_LIMIT, cusum, likeliest_onset
from stylediff.tasks.monitor.records import Episode, Track

Count = tuple[int, int]


@dataclass(frozen=True)
class Onset:
    """`evidence` is a log likelihood ratio, and 0 for a change in the other direction."""

    batch: int
    usual: float
    correlation: float
    evidence: float


def tally_of(counts: Sequence[Count]) -> Tally:
    return sum((Tally.of(np.full((1, 1), hits), trials) for hits, trials in counts), Tally.of(np.zeros((1, 1)), 0))


def onset_of(track: Track, baseline: Sequence[Count], ordinary: Sequence[int], first: int) -> Onset:
    """Of a change that lasts to the track's last count. It is no earlier than `first`, or than its last episode.

    The counts of the `baseline`'s parts and of the `ordinary` batches show what is usual.
    """
    first = max([first, *(each.last + 1 for each in track.episodes)])
    hits, trials = np.array(track.counts[first:]).T
    began = first + likeliest_onset(hits, trials, _smoothed(baseline), track.rising)
    usual = [*baseline, *(track.counts[place] for place in ordinary if place < began)]
    before, since = tally_of(usual), tally_of(track.counts[began:])
    dispersion = dispersion_of(before)
    agrees = before.trials and since.trials and (since.shares > before.shares) == track.rising
    evidence = change_evidence(before, since, dispersion).item() if agrees else 0.0
    return Onset(began, _smoothed(usual), dispersion.correlation.item(), evidence)


def goes_on(track: Track, episode: Episode) -> bool:
    """By a CUSUM of the evidence that the share is back at the usual."""
    changed = np.asarray(_smoothed(track.counts[episode.began : episode.detected + 1]))
    hits, trials = np.array(track.counts[episode.detected + 1 :]).T
    shares, weights = hits / trials.clip(1), trials / (1 + episode.correlation * (trials - 1).clip(0))
    steps = weights * (log_likelihood(shares, np.asarray(episode.usual)) - log_likelihood(shares, changed))
    return cusum(steps) < ENDING_LIMIT


def _smoothed(counts: Sequence[Count]) -> float:
    """Never 0 or 1, which one image could refute."""
    hits, trials = map(sum, zip(*counts, strict=True))
    return float((hits + 0.5) / (trials + 1))
