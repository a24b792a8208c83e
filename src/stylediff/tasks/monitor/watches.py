"""The judgement of each batch in turn, by one watch for the pictures and one for each fault."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from stylediff.features import health
from stylediff.features.space import Space
from stylediff.stats.overdispersion import Tally
from stylediff.stats.sequential import LIMIT, ChangeDetector, Evidence
from stylediff.tasks.monitor.changes import SHOWN, describe_change
from stylediff.tasks.monitor.columns import RARE_LEVELS, Columns
from stylediff.tasks.monitor.episodes import Count, goes_on, onset_of, tally_of
from stylediff.tasks.monitor.measures import Measure, blank_and_repeated
from stylediff.tasks.monitor.pool import Pool
from stylediff.tasks.monitor.records import Batch, Episode, Picture, Track
from stylediff.tasks.monitor.stream import Stream

# Most streams have no faults at all, so these take little of the false alarms.
_FAULT_PRIOR = 0.3


def judge(stream: Stream, space: Space) -> None:
    """Gives the batches that lack them their verdicts. The others only bring the detectors up to date."""
    faults = (name for name in health.NAMES if name != health.BLANK or not stream.flat)
    watches: list[Watch] = [*(FaultWatch(stream, name) for name in faults), ContentWatch(stream, space)]
    for place in stream.watched:
        for watch in watches:
            watch.step(place)
    stream.history.judged = len(stream.history.batches)


class Watch(ABC):
    def __init__(self, stream: Stream, name: str, detector: ChangeDetector) -> None:
        self._stream, self._history, self._name, self._detector = stream, stream.history, name, detector

    def step(self, place: int) -> None:
        batch, is_new = self._history.batches[place], place >= self._history.judged
        for track in self._tracks() if is_new else ():
            track.counts.append(self._count(track, place))
            if (episode := track.episode_at(place - 1)) and goes_on(track, episode):
                episode.last = place
        if not any(each.detected < place <= each.last for track in self._tracks() for each in track.episodes):
            self._detector.end_change()
        self._detector.add(tally := self._tally(place))
        if is_new and tally.trials and self._may_begin(tally):
            # Part of a day is not like a whole one, except in what a whole one hardly ever has.
            evidence = self._detector.evidence(RARE_LEVELS if batch.unfinished else None)
            if evidence.total > LIMIT:
                self._describe(evidence, place)
                batch.changes[self._name] = evidence.start.batch
        if self._name in batch.changes:
            self._detector.begin_change(batch.changes[self._name])

    def _may_begin(self, tally: Tally) -> bool:
        return True

    @abstractmethod
    def _tracks(self) -> list[Track]: ...

    @abstractmethod
    def _count(self, track: Track, place: int) -> Count: ...

    @abstractmethod
    def _tally(self, place: int) -> Tally: ...

    @abstractmethod
    def _describe(self, evidence: Evidence, place: int) -> None:
        """Begins an episode for each finding that the change brings."""


class ContentWatch(Watch):
    def __init__(self, stream: Stream, space: Space) -> None:
        self._space, self._columns = space, Columns(stream.baseline, space)
        super().__init__(stream, "content", self._columns.detector(stream.watched.start))

    def _tracks(self) -> list[Track]:
        return [track for track in self._history.tracks if track.kind != "health"]

    def _count(self, track: Track, place: int) -> Count:
        return track.measure.count(self._stream.sound(place), self._stream.baseline)

    def _tally(self, place: int) -> Tally:
        batch, columns = self._history.batches[place], self._columns
        hits = self._history.hits(batch, columns.cuts, lambda: columns.hits(self._stream.sound(place)))
        return columns.filled(hits, self._stream.trials(batch))

    def _describe(self, evidence: Evidence, place: int) -> None:
        start, (level, feature) = evidence.start, divmod(int(evidence.columns.argmax()), evidence.columns.shape[1])
        rising = bool(start.since.shares[level, feature] > start.before.shares[level, feature])
        describe_change(self._stream, self._space, start.batch, place, self._columns.measure(level, feature, rising))


class FaultWatch(Watch):
    def __init__(self, stream: Stream, name: str) -> None:
        self._counts = list(map(partial(_faults, name), stream.history.batches))
        self._usual = self._counts[: stream.watched.start]
        detector = ChangeDetector(tally_of(self._usual), np.full((1, 1), _FAULT_PRIOR), True, stream.watched.start)
        super().__init__(stream, name, detector)

    def _tracks(self) -> list[Track]:
        return [track for track in self._history.tracks if track.measure.of == self._name]

    def _count(self, track: Track, place: int) -> Count:
        return self._counts[place]

    def _tally(self, place: int) -> Tally:
        return tally_of([self._counts[place]])

    def _may_begin(self, tally: Tally) -> bool:
        return bool(tally.hits.any())

    def _describe(self, evidence: Evidence, place: int) -> None:
        if not self._tracks():
            track = Track(self._name, "health", True, Measure(self._name), counts=self._counts[: place + 1])
            self._history.tracks.append(track)
        if not (track := self._tracks()[0]).episode_at(place):
            onset = onset_of(track, self._usual, range(len(self._usual), evidence.start.batch), len(self._usual))
            worst = max(range(onset.batch, place + 1), key=lambda each: self._counts[each][0])
            pictures = self._pictures(worst)
            track.episodes.append(Episode(onset.batch, place, place, onset.usual, onset.correlation, (), pictures))

    def _pictures(self, place: int) -> tuple[Picture, ...]:
        batch = self._history.batches[place]
        if self._name == health.UNREADABLE:
            return tuple(Picture(entry.path, batch.source, "") for entry in batch.skipped if entry.unreadable)[:SHOWN]
        images = self._history.images(batch)
        rows = np.flatnonzero(blank_and_repeated(images)[self._name == health.REPEATED])
        return self._stream.pictures(Pool.of([images], place), rows[:: max(1, len(rows) // SHOWN)][:SHOWN])


def _faults(name: str, batch: Batch) -> Count:
    lost = sum(entry.unreadable for entry in batch.skipped)
    if name == health.UNREADABLE:
        return lost, lost + batch.images
    return batch.blank if name == health.BLANK else batch.repeated, batch.images
