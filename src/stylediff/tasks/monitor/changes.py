"""Says what a detected change is. `compare` names it, and what it finds counts only beyond the usual variation."""

from collections.abc import Iterator, Sequence

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.embedding.embedded import Embedding
from stylediff.features.directions import UNNAMED
from stylediff.features.space import Space
from stylediff.search.design import Design
from stylediff.stats.neighbours import distance_blocks, nearest
from stylediff.stats.sequential import LIMIT
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.compare.shares import separating_threshold
from stylediff.tasks.monitor.baseline import Baseline
from stylediff.tasks.monitor.episodes import Onset, onset_of
from stylediff.tasks.monitor.measures import DIRECTION, NOVELTY, PROPERTIES, Measure, count_of
from stylediff.tasks.monitor.pool import Pool
from stylediff.tasks.monitor.records import Episode, Track
from stylediff.tasks.monitor.stream import Stream

SHOWN = 4
_MOST_COMPARED, _FEWEST_COMPARED, _MOST_CANDIDATES = 3000, 8, 500
# The detector vouches for one finding. A further one is the best of thousands, and needs that much more evidence.
_FURTHER = np.log(3000)
# Two findings are one if the images that they count correlate so well.
_SAME = 0.6


def describe_change(stream: Stream, space: Space, first: int, place: int, detected: Measure) -> None:
    """Of the batches from `first` to `place`. Failing all else, the finding is the measure that `detected` it."""
    change = _Change(stream, stream.pool(first, place, _MOST_COMPARED), place)
    change.adopt(list(_found(stream, space, change.since)), LIMIT)
    if not change.is_told:
        change.adopt([_unfamiliar(stream.baseline, change.since)], LIMIT)
    # The best of thousands of columns flatters the change, so it comes last.
    if not change.is_told and detected.of in PROPERTIES:
        change.adopt([Track(detected.of if detected.sign > 0 else f"low {detected.of}", "file", True, detected)], 0)
    if not change.is_told:
        change.adopt([Track(UNNAMED, "content", True, detected, named=False)], 0)


def _found(stream: Stream, space: Space, since: Pool) -> Iterator[Track]:
    if len(since) < _FEWEST_COMPARED:
        return
    usual = stream.baseline.pool.images.sampled(_MOST_COMPARED)
    for finding in compare_sets(usual, since.images, space, CompareOptions()).findings:
        if not finding.named and _is_fitted(finding, usual):
            yield _unfamiliar(stream.baseline, since)
        elif finding.kind in {"content", "file"}:
            yield _track(finding)


def _is_fitted(finding: Finding, usual: Embedding) -> bool:
    """Whether its direction was chosen with the sides, so that each image's value had to leave that image out.

    Along such a direction every other batch would differ from the baseline, and the change would be dated too early.
    """
    values, direction = finding.profile.a, finding.profile.direction
    return direction is not None and not np.allclose(usual.vectors @ direction, values, 0, 0.01 * values.std())


def _unfamiliar(baseline: Baseline, since: Pool) -> Track:
    values = np.concatenate([baseline.novelty(pool.images) for pool in (baseline.pool, since)])
    rows = np.arange(len(values))
    cut = separating_threshold(values, Design(rows >= len(baseline.pool), rows), more_in_b=True)
    return Track(UNNAMED, "content", True, Measure(NOVELTY, cut), named=False)


def _track(finding: Finding) -> Track:
    profile, rising = finding.profile, finding.more_in == "b"
    above, below = float(profile.above), profile.below and float(profile.below)
    if profile.direction is None:
        of = finding.name.removeprefix("low ")
        measure = Measure(of, above, below, 1.0 if of == finding.name else -1.0)
    else:
        measure = Measure(DIRECTION, above, below, direction=profile.direction.tolist())
    name = UNNAMED if not finding.named else f"extremes of {finding.name}" if below is not None else finding.name
    return Track(name, finding.kind, rising, measure, finding.named, bool(finding.share_a), finding.typical)


class _Change:
    def __init__(self, stream: Stream, since: Pool, place: int) -> None:
        self._stream, self._baseline, self.since, self._place = stream, stream.baseline, since, place

    @property
    def known(self) -> list[Track]:
        return [track for track in self._stream.history.tracks if track.kind != "health"]

    @property
    def is_told(self) -> bool:
        return any(track.episode_at(self._place) for track in self.known)

    def adopt(self, candidates: Sequence[Track], least_evidence: float) -> None:
        known = self.known
        self._count(candidates)
        for candidate in candidates:
            if (onset := self._onset(candidate)).evidence <= least_evidence + _FURTHER * self.is_told:
                continue
            track = next((each for each in known if self._is_same(each, candidate, onset)), None)
            if track is None:
                track = candidate
                if number := (not track.named) * sum(not each.named for each in self.known):
                    track.name = f"{UNNAMED} {number + 1}"
                self._stream.history.tracks.append(track)
            if not track.episode_at(self._place) and (onset := self._onset(track)).evidence:
                self._begin(track, onset)

    def _count(self, tracks: Sequence[Track]) -> None:
        """In every batch so far, with one pass over their vectors."""
        baseline, watched = self._baseline, self._stream.watched
        for track in tracks:
            excess = track.measure.excess(baseline.pool.images, baseline)
            track.counts = [count_of(excess[baseline.pool.batches == place]) for place in range(watched.start)]
        for place in range(watched.start, self._place + 1) if tracks else ():
            images = self._stream.sound(place)
            for track in tracks:
                track.counts.append(track.measure.count(images, baseline))

    def _onset(self, track: Track) -> Onset:
        excess, first = self._excess(track)[0], self._stream.watched.start
        changed = {
            place
            for each in self.known
            for episode in each.episodes
            for place in range(episode.began, episode.last + 1)
        }
        ordinary = [place for place in range(first, int(self.since.batches[0])) if place not in changed]
        return onset_of(track, [count_of(excess[rows]) for rows in self._baseline.by_part()], ordinary, first)

    def _excess(self, track: Track) -> tuple[Floats, Floats]:
        before, since = (
            track.measure.excess(pool.images, self._baseline) for pool in (self._baseline.pool, self.since)
        )
        return before, since

    def _is_same(self, track: Track, candidate: Track, onset: Onset) -> bool:
        same_name = candidate.named and (track.name, track.rising) == (candidate.name, candidate.rising)
        if same_name or track.measure.of == candidate.measure.of == NOVELTY:
            return True
        episode = track.episode_at(self._place)
        # Two things can both be in every image. One that came later is a finding of its own.
        if track.kind != candidate.kind or (candidate.named and episode and onset.batch > episode.detected):
            return False
        flags = np.array([(np.concatenate(self._excess(each)) > 0) == each.rising for each in (track, candidate)])
        return bool(np.ptp(flags.astype(np.int8), axis=1).all() and np.corrcoef(flags)[0, 1] > _SAME)

    def _begin(self, track: Track, onset: Onset) -> None:
        # A gradual change shows best in the latest batches.
        hits = np.cumsum([count for count, _ in reversed(track.counts[onset.batch :])])
        latest = max(onset.batch, self._place - int(np.searchsorted(hits, 4 * SHOWN)))
        pools = [self._baseline.pool, self._stream.pool(latest, self._place, _MOST_COMPARED)]
        order = slice(None, None, -1 if track.rising else 1)
        more, less = pools[order]
        shown = _counted(more.images.vectors, track.measure.excess(more.images, self._baseline))
        rows = shown, _counterparts(more.images.vectors[shown], less, track.measure.excess(less.images, self._baseline))
        before, after = map(self._stream.pictures, pools, rows[order])
        place = self._place
        track.episodes.append(Episode(onset.batch, place, place, onset.usual, onset.correlation, before, after))


def _counted(vectors: Floats, excess: Floats) -> Indices:
    """Typical of the surer half of the images that count: their greedy medoids."""
    count = int((excess > 0).sum())
    surer = np.argsort(-excess, kind="stable")[: min(count, max(SHOWN, count // 2))]
    surer = surer[random_rows(len(surer), _MOST_CANDIDATES)]
    if len(surer) <= SHOWN:
        return surer
    [(_, distances)] = distance_blocks(vectors[surer], vectors[surer])
    chosen, cost = list[int](), np.full(len(surer), np.inf)
    for _ in range(SHOWN):
        chosen.append(int(np.minimum(distances, cost).sum(axis=1).argmin()))
        cost = np.minimum(cost, distances[chosen[-1]])
    return surer[sorted(set(chosen))]


def _counterparts(vectors: Floats, pool: Pool, excess: Floats) -> Indices:
    """For each vector the likest image that does not count, so that a pair differs in little else."""
    others = np.flatnonzero(excess <= 0)
    others = others[random_rows(len(others), _MOST_COMPARED)]
    if not len(others) or not len(vectors):
        return others[:0]
    chosen: list[int] = []
    for choices in others[nearest(vectors, pool.images.vectors[others], min(SHOWN, len(others)))[0]].tolist():
        chosen += [row for row in choices if row not in chosen][:1]
    return np.array(chosen)
