"""monitor."""

from pathlib import Path
from typing import Annotated

import stylediff
from stylediff.api.options import Option
from stylediff.base.progress import tell
from stylediff.cli.commands import DEFAULT_REPORT, Json, Keywords
from stylediff.cli.status import ALARM, GateExit

_OUT = f"Keep the history and the report here. Default: only a report, in {DEFAULT_REPORT}, unless --json."


def monitor(keywords: Keywords, out: Annotated[Path | None, Option("DIR", _OUT)] = None, json: Json = False) -> None:
    """Say when a stream of batches changed, and how. Exits with 1 if the last batch alarms."""
    from stylediff.report import data, monitor_terminal, saving

    if only_report := not out and not json:
        saving.require_ours(DEFAULT_REPORT, stylediff.Monitoring.files)
    result = stylediff.monitor(*keywords.pop("sources"), **keywords, out=out)
    monitor_terminal.warn_skipped(result)
    if json:
        print(data.as_json(result.to_dict()))
    else:
        monitor_terminal.print_timeline(result)
    if page := result.save(DEFAULT_REPORT) if only_report else out and out / result.files[0]:
        tell(f"Report: {page}")
    if result.alarm:
        raise GateExit(ALARM)
