"""Standard streams that take any text, and outlast a closed pipe."""

import codecs
import os
import sys
from typing import Any

_HANDLER = "stylediff"
_PLAIN = {
    "\N{LEFT DOUBLE QUOTATION MARK}": '"',
    "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
    "\N{MULTIPLICATION SIGN}": "x",
    "\N{PLUS-MINUS SIGN}": "+/-",
    "\N{HORIZONTAL ELLIPSIS}": "...",
}


class GuardedStream:
    """Keeps a write's failure in `error` and drops further output, so that the command still reaches its gate."""

    def __init__(self, stream: Any) -> None:
        self._stream: Any = stream or open(os.devnull, "w")  # noqa: SIM115
        self._stream.reconfigure(errors=_HANDLER)
        self.error: OSError | None = None

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._discard(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._discard(error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _discard(self, error: OSError) -> None:
        self.error = error
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())


def guard_streams() -> tuple[GuardedStream, GuardedStream]:
    codecs.register_error(_HANDLER, _substitute)
    sys.stdout, sys.stderr = guarded = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    return guarded


def print_paths(text: str) -> None:
    """An escaped path would not open, so what the console's encoding lacks goes out as the file system has it."""
    stream: Any = sys.stdout
    try:
        text.encode(stream.encoding)
    except UnicodeEncodeError:
        stream.reconfigure(encoding=sys.getfilesystemencoding(), errors=_HANDLER)
    print(text)


def _substitute(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udc80" <= character <= "\udcff":
        # A byte of a file's name that was not valid text.
        return character.encode("ascii", "surrogateescape"), error.start + 1
    return _PLAIN.get(character) or character.encode("ascii", "backslashreplace").decode(), error.start + 1
