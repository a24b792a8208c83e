"""The exit statuses. A script must be able to tell a failed gate from everything else."""

DONE = 0
GATE_FAILED = ALARM = 1
ERROR = 2
GATE_INCONCLUSIVE = 3
INTERRUPTED = 130


class GateExit(Exception):
    """Ends a command with the gate's status. Libraries exit with 1 for reasons of their own, so SystemExit won't do."""

    def __init__(self, status: int) -> None:
        self.status = status
