"""The frames of a clip, through PyAV."""

import math
from collections.abc import Iterator
from typing import IO, Any

from PIL import Image

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.data.decoded import Decoded, UnreadableImage, require_formats, require_size

MOST_FRAMES = 10**6

# Not playlists, which would have FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,mxf,h264,hevc"
# Times are named to the millisecond.
_TOLERANCE = 0.001
# Further ahead than this, looking for a key frame is quicker than decoding on.
_FAR_SECONDS = 10


class Clip:
    """`_shown` is the frame that was read last and `_next` the one after it, each with its time."""

    _container: Any
    _stream: Any
    _shown: tuple[float, Any] | None
    _next: tuple[float, Any] | None

    def __init__(self, file: IO[bytes]) -> None:
        require_formats("video", "av")
        self._file = file
        self._open()
        self._start = self._stream.start_time or 0
        self._rate = float(self._stream.average_rate or self._stream.guessed_rate or 25)

    def times(self, fps: float, name: str) -> list[float]:
        """In seconds from the first frame. A slower clip gives each frame once."""
        duration, fps = self._duration(), min(fps, self._rate)
        if (count := math.floor(max(0, duration - 1 / self._rate + _TOLERANCE) * fps) + 1) > MOST_FRAMES:
            raise StyleDiffError(
                f"{name} would give {count:,} frames, and the limit is {MOST_FRAMES:,} a clip. Lower {option('fps')}."
            )
        return [round(step / fps, 3) for step in range(count)]

    def read(self, time: float) -> Decoded:
        """The frame that a player shows then."""
        time += _TOLERANCE
        reached = self._shown[0] if self._shown else 0
        if time < reached or self._can_skip(reached, time):
            self._seek(time)
        if not self._shown and not self._next:
            self._next = next(self._frames, None)
        while self._next and (self._next[0] <= time or not self._shown):
            self._shown, self._next = self._next, next(self._frames, None)
        if not self._shown or (not self._next and time > self._shown[0] + self._lasts(self._shown[1]) + 0.5):
            raise UnreadableImage("past the end of the clip, which may be cut short")
        return Decoded.of(self._upright(self._shown[1]))

    def close(self) -> None:
        self._container.close()

    def _open(self) -> None:
        import av

        self._file.seek(0)
        options = {"format_whitelist": _CONTAINERS}
        self._container = av.open(self._file, "r", container_options=options)
        if (stream := self._container.streams.best("video")) is None or not (codec := stream.codec_context):
            raise UnreadableImage("holds no video that can be decoded")
        if codec.width:
            require_size(codec.width, codec.height)
        codec.thread_type = "AUTO"
        self._stream = stream
        self._restart()

    def _restart(self) -> None:
        self._frames = self._decoded()
        self._shown = self._next = None

    def _decoded(self) -> Iterator[tuple[float, Any]]:
        for number, frame in enumerate(self._container.decode(self._stream)):
            yield number / self._rate if frame.pts is None else self._seconds(frame.pts - self._start), frame

    def _can_skip(self, reached: float, time: float) -> bool:
        if self._stream.start_time is None:  # A raw stream has no times to seek by.
            return False
        index = self._stream.index_entries
        if not len(index) or (key := index.search_timestamp(self._ticks(time))) < 0:
            return time > reached + _FAR_SECONDS
        return self._seconds(index[key].timestamp - self._start) > reached + 0.5

    def _seek(self, time: float) -> None:
        """To a key frame before `time`. Some containers land after the time that they are given."""
        for early in (0, 1, _FAR_SECONDS, 10 * _FAR_SECONDS) if self._stream.start_time is not None else ():
            if early < time:
                self._container.seek(self._ticks(time - early), stream=self._stream)
                self._restart()
                if (first := next(self._frames, None)) and first[0] <= time:
                    self._next = first
                    return
        self.close()
        self._open()

    def _duration(self) -> float:
        if self._stream.duration and self._stream.start_time is not None:
            return self._seconds(self._stream.duration)
        # The container's duration may be that of its sound.
        count, last = 0, 0.0
        for packet in self._container.demux(self._stream):
            count += packet.size > 0
            last = last if packet.pts is None else max(last, self._seconds(packet.pts - self._start))
        return last + 1 / self._rate if last else count / self._rate

    def _upright(self, frame: Any) -> Image.Image:
        width = round(frame.width * (self._stream.sample_aspect_ratio or 1))
        require_size(width, frame.height)
        picture = Image.fromarray(frame.to_ndarray(width=width, height=frame.height, format="rgb24"))
        return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture

    def _lasts(self, frame: Any) -> float:
        return max(self._seconds(frame.duration or 0), 1 / self._rate)

    def _seconds(self, ticks: int) -> float:
        return float(ticks * self._stream.time_base)

    def _ticks(self, seconds: float) -> int:
        return int(self._start + seconds / self._stream.time_base)
