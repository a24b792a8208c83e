"""When each image was taken, and the periods that a source is cut into."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats, Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.base.threads import threaded_map
from stylediff.data.decode import open_image
from stylediff.data.items import Table
from stylediff.data.storage import read_file

_SECONDS = {"s": 1, "min": 60, "h": 3600, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800}
_DURATION = re.compile(r"([1-9]\d*)(s|min|h)|hour|day|week|month")
_IN_NAME = re.compile(
    r"(?<![0-9])((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2([0-3]\d)"
    r"(?:(?:[-_ T.]| at )?([01]\d|2[0-3])([-_:.]?)([0-5]\d)(?:\6([0-5]\d)\d{0,6})?)?(?![0-9])"
)
_FRAME = re.compile(r"(.*)#t=([\d.]+)")
# Seconds since 1970 are between these. Smaller numbers are a place in a recording, and larger ones milliseconds.
_FIRST_DATE, _LAST_DATE = 1e8, 1e10
_EXIF_SECTION, _TAKEN_TAG, _SAVED_TAG = 0x8769, 0x9003, 0x0132


@dataclass(frozen=True, order=True)
class Period:
    """`clip` is empty for a period of the calendar."""

    clip: str
    start: float
    end: float
    name: str


@dataclass(frozen=True)
class Cut:
    """The `rows` of one period, and how far into it the last of them `reach`es, from 0 to 1."""

    rows: Indices
    reach: float


def seconds_in(every: str) -> int:
    if not (match := _DURATION.fullmatch(every)):
        choices = "hour, day, week, month, or a length such as 30s, 10min or 6h"
        raise StyleDiffError(f"{option('every')} needs {choices}, not '{every}'.")
    return int(match[1] or 1) * _SECONDS[match[2] or every]


def times_of(table: Table) -> Floats:
    """In seconds, or NaN: from a column, EXIF, or the path. A frame's time counts from the date in its clip's path."""
    columns = [table.columns.get(name) for name in ("time", "timestamp")]
    dates = [column for column in table.columns.values() if column.kind == "time"]
    # A clip's own `time` column must not hide the user's dates.
    given = [column.values for column in (*columns, *dates) if column and column.kind != "text"]
    given.sort(key=lambda values: not (values > _FIRST_DATE).any())

    def time_of(row: int) -> float:
        known, name = float(given[0][row]) if given else np.nan, table.name_of(row)
        if known > _FIRST_DATE:
            return known / 1000 if known > _LAST_DATE else known
        if frame := _FRAME.fullmatch(name):
            return float(frame[2]) + (_time_in_name(frame[1]) or 0)
        file = table.file_of(row)
        return (file and (_time_in_exif(file) or _time_in_name(file))) or known

    return np.fromiter(threaded_map(time_of, range(len(table))), np.float64, len(table))


def cut_by_time(table: Table, every: str) -> tuple[dict[Period, Cut], Indices]:
    """The periods in order, and the rows that have no time."""
    times, length = times_of(table), seconds_in(every)
    # A place in a recording says nothing of the day.
    usable = times < _LAST_DATE if length < _SECONDS["day"] else (times > _FIRST_DATE) & (times < _LAST_DATE)
    rows: dict[Period, list[int]] = {}
    for row in np.flatnonzero(usable).tolist():
        at = float(times[row])
        if at > _FIRST_DATE:
            period = _calendar_period(at, every, length)
        else:
            frame, start = _FRAME.fullmatch(table.name_of(row)), int(at // length * length)
            clip = frame[1] if frame else ""
            period = Period(clip, start, start + length, f"{clip}#t={start},{start + length}")
        rows.setdefault(period, []).append(row)
    cuts = {
        period: Cut(np.array(own), (float(times[own].max()) - period.start) / (period.end - period.start))
        for period, own in sorted(rows.items())
    }
    return cuts, np.flatnonzero(~usable)


def _calendar_period(at: float, every: str, length: int) -> Period:
    start = datetime.fromtimestamp(at // length * length if length < _SECONDS["day"] else at // 86_400 * 86_400, UTC)
    if every == "month":
        start = start.replace(day=1)
        end, form = (start + timedelta(31)).replace(day=1), "%Y-%m"
    else:
        start -= timedelta(start.weekday() if every == "week" else 0)
        end = start + timedelta(seconds=length)
        form = "%G-W%V" if every == "week" else "%Y-%m-%d" + " %H:%M" * (every != "day") + ":%S" * (length % 60 > 0)
    return Period("", start.timestamp(), end.timestamp(), start.strftime(form))


def _time_in_name(path: str) -> float | None:
    """The last date in the path: the file's own before its folder's. Like a column's, it counts as UTC."""
    for year, _, month, day, hour, _, minute, second in reversed(_IN_NAME.findall(path.replace("\\", "/"))):
        with suppress(ValueError):
            date, clock = map(int, (year, month, day)), (int(part or 0) for part in (hour, minute, second))
            return datetime(*date, *clock).replace(tzinfo=UTC).timestamp()  # type: ignore[arg-type]
    return None


def _time_in_exif(file: str) -> float | None:
    """The camera's own clock, so that a day is the day where the picture was taken."""
    with suppress(Exception):  # Embedding says why a file cannot be read.
        # Not the method of a PNG, which would decode it.
        exif = Image.Image.getexif(open_image(read_file(file)))
        taken = exif.get_ifd(_EXIF_SECTION).get(_TAKEN_TAG) or exif[_SAVED_TAG]
        return _time_in_name(taken[:10].replace(":", "-") + taken[10:19])
    return None
