"""The failures that a command reports as a message and an exit code, never as a traceback."""


class RunyError(Exception):
    """The workspace or a resource has a problem."""

    exit_code = 1


class UsageError(RunyError):
    """The command was called wrongly."""

    exit_code = 2


class TimedOut(RunyError):
    """What was waited for did not happen in time."""

    exit_code = 124
