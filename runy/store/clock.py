"""The one form of time in runy's files: UTC with microseconds, so that it sorts as text."""

import time

STAMP_LENGTH = len("2027-01-02T13:55:17.123456Z")


def stamp(moment: float | None = None) -> str:
    whole, micros = divmod(round((time.time() if moment is None else moment) * 1e6), 1_000_000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{micros:06}Z"


def moment_of(text: str) -> float:
    """The seconds since 1970 of an ISO 8601 time. Raises ValueError."""
    from datetime import datetime

    return datetime.fromisoformat(text).timestamp()
