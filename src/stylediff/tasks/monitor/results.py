"""What monitoring finds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Self

from stylediff.embedding.embedded import Skipped
from stylediff.features.family import Kind
from stylediff.stats.proportions import wilson_interval
from stylediff.tasks.compare.results import NO_SHARE, Share
from stylediff.tasks.monitor.history import History
from stylediff.tasks.monitor.measures import NOVELTY
from stylediff.tasks.monitor.records import Episode, Picture, Track


@dataclass(frozen=True)
class Change:
    """A finding as it stands at one batch: the shares of the baseline, of the batch, and of all `since` it began.

    If it is not `counted`, they are of images past a cut, and not of images that show the thing named. A `novel`
    one counts the images that are far from all of the baseline's.
    """

    name: str
    kind: Kind
    rising: bool
    named: bool
    counted: bool
    novel: bool
    since: str
    batches: int
    share_baseline: Share
    share_batch: Share
    share_since: Share
    typical: tuple[str, str] | None


@dataclass(frozen=True)
class Verdict:
    """On one batch, whose `name` is its own even if its `source` is not. An `unfinished` one is judged again later."""

    source: str
    name: str
    images: int
    skipped: tuple[Skipped, ...] = field(repr=False)
    baseline: bool
    unfinished: bool
    findings: tuple[Change, ...]

    @property
    def alarm(self) -> bool:
        return bool(self.findings)


@dataclass(frozen=True)
class Stretch:
    """Places in the `timeline`: a change is in those from `began` to `last`, and alarms from `detected`."""

    began: int
    detected: int
    last: int


@dataclass(frozen=True)
class Trend:
    """One finding through the `timeline`. `latest` is how it stood at its last alarm."""

    latest: Change
    shares: tuple[Share, ...] = field(repr=False)
    stretches: tuple[Stretch, ...]
    before: tuple[Picture, ...] = field(repr=False)
    after: tuple[Picture, ...] = field(repr=False)

    @property
    def name(self) -> str:
        return self.latest.name


@dataclass(frozen=True, eq=False)
class Timeline:
    """The `reference`, if there is one, comes before the `batches`."""

    source: str
    every: str | None
    encoder: str | None
    reference: Verdict | None
    batches: tuple[Verdict, ...]
    findings: tuple[Trend, ...]
    ignored: tuple[str, ...]
    unknown_names: tuple[str, ...]
    undated: tuple[str, ...] = field(repr=False)

    @classmethod
    def of(cls, history: History) -> Self:
        names = _names([batch.source for batch in history.batches])
        lowered = {name.strip().lower(): name for name in history.ignored}
        left_out = [track for track in history.tracks if track.name.lower() in lowered]
        tracks = [each for each in history.tracks if each not in left_out]
        verdicts = [
            Verdict(
                batch.source,
                names[place],
                batch.images,
                batch.skipped,
                place < history.baseline,
                batch.unfinished,
                tuple(_change(track, place, history.baseline, names) for track in _alarming(tracks, place)),
            )
            for place, batch in enumerate(history.batches)
        ]
        lasts = sorted({track.episodes[-1].last for track in tracks}, reverse=True)
        latest_first = dict.fromkeys(track for place in lasts for track in _alarming(tracks, place))
        trends = [_trend(track, history.baseline, names) for track in latest_first]
        reference = None if history.every else verdicts.pop(0)
        ignored = tuple(dict.fromkeys(track.name for track in left_out))
        unknown = tuple(name for key, name in lowered.items() if key not in map(str.lower, ignored))
        known = history.source, history.every, history.encoder, reference, tuple(verdicts), tuple(trends)
        return cls(*known, ignored, unknown, tuple(history.undated))

    @property
    def alarm(self) -> bool:
        """Of the last batch."""
        return self.timeline[-1].alarm

    @property
    def timeline(self) -> tuple[Verdict, ...]:
        return self.batches if self.reference is None else (self.reference, *self.batches)


def _alarming(tracks: Iterable[Track], place: int) -> list[Track]:
    """Faults first, and then the newest, so that a change which has gone on for weeks does not hide today's."""
    episodes = {track: episode for track in tracks if (episode := track.episode_at(place))}
    return sorted(episodes, key=lambda track: (track.kind != "health", -episodes[track].detected))


def _names(sources: Sequence[str]) -> list[str]:
    """Without their folders where that is clear, and with a number where one source came again."""
    short = [PurePath(source).name for source in sources]
    uses = Counter(names := short if all(short) and len(set(short)) == len(set(sources)) else sources)
    return [f"{name} (batch {place})" if place and uses[name] > 1 else name for place, name in enumerate(names)]


def _stretches(episodes: Iterable[Episode]) -> list[Stretch]:
    """Episodes with no batch between them are one."""
    stretches: list[Stretch] = []
    for episode in episodes:
        if stretches and episode.detected == stretches[-1].last + 1:
            stretches[-1] = replace(stretches[-1], last=episode.last)
        else:
            stretches.append(Stretch(episode.began, episode.detected, episode.last))
    return stretches


def _share(counts: Sequence[tuple[int, int]]) -> Share:
    """The interval takes the images as independent."""
    hits, trials = map(sum, zip(*counts, strict=True))
    return Share(hits / trials, *wilson_interval(hits / trials, trials)) if trials else NO_SHARE


def _change(track: Track, place: int, baseline: int, names: Sequence[str]) -> Change:
    began = next(each.began for each in _stretches(track.episodes) if each.last >= place)
    parts = track.counts[:baseline], track.counts[place : place + 1], track.counts[began : place + 1]
    # Typical values were measured when the finding was first seen.
    typical = track.typical if place == track.episodes[0].detected else None
    what = track.name, track.kind, track.rising, track.named, track.counted, track.measure.of == NOVELTY
    in_baseline, in_batch, since = map(_share, parts)
    return Change(*what, names[began], place + 1 - began, in_baseline, in_batch, since, typical)


def _trend(track: Track, baseline: int, names: Sequence[str]) -> Trend:
    last, shares = track.episodes[-1], tuple(_share([count]) for count in track.counts)
    return Trend(
        _change(track, last.last, baseline, names), shares, tuple(_stretches(track.episodes)), last.before, last.after
    )
