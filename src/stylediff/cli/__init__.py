"""The command: parses arguments, calls the API, prints. Imports are late so that --help is quick."""

import logging
import os
import sys
import traceback
import warnings

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import use_flags
from stylediff.base.progress import printable
from stylediff.base.threads import usable_cores
from stylediff.cli.status import DONE, ERROR, INTERRUPTED, GateExit
from stylediff.cli.streams import guard_streams


def main() -> None:
    stdout, stderr = guard_streams()
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    # It logs quirks that are no fault of the picture.
    logging.getLogger("tifffile").addHandler(logging.NullHandler())
    # NumPy and torch would start a thread for each core of a container's host.
    os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))
    status = _run()
    stdout.flush()
    if stdout.error and not isinstance(stdout.error, BrokenPipeError):
        _complain(f"Cannot write the output: {stdout.error.strerror}.")
    stderr.flush()
    sys.exit(ERROR if status == DONE and (stdout.error or stderr.error) else status)


def _run() -> int:
    try:
        # In here, so that a broken installation is not taken for a failed gate.
        from stylediff.cli.app import FLAGS, app

        use_flags(FLAGS)
        # Click would expand a quoted pattern on Windows.
        app(prog_name="stylediff", windows_expand_args=False)
    except GateExit as gate:
        return gate.status
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as ending:
        if ending.code in {None, DONE, ERROR, INTERRUPTED}:
            return int(ending.code or DONE)
        # Click turns an EOFError or a broken connection into status 1.
        traceback.print_exc()
        return ERROR
    except (StyleDiffError, OSError) as error:
        _complain(f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error)
        return ERROR
    except BaseException:
        traceback.print_exc()
        return ERROR
    return DONE


def _complain(cause: object) -> None:
    print(f"stylediff: {printable(str(cause))}", file=sys.stderr)
