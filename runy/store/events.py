"""`.runy/events`: a JSON line for each change of a condition or a status."""

from __future__ import annotations

import json

from runy.store.clock import stamp
from runy.store.files import has_fields
from runy.store.segments import Cursor, append_shared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runy.store.workspace import Store

SEGMENT_BYTES = 2 << 20


def event(id: str, type: str, **fields: object) -> bytes:
    return json.dumps({"time": stamp(), "id": id, "type": type, **fields}).encode() + b"\n"


def append_events(store: Store, events: list[bytes]) -> None:
    append_shared(store.events, b"".join(events), SEGMENT_BYTES)


class EventReader:
    """Reads whole events, from the oldest that is kept or from now on."""

    def __init__(self, store: Store, *, from_now: bool) -> None:
        self._cursor = Cursor(store.events)
        self._partial = b""
        if from_now:
            self._cursor.tail(0)

    @property
    def skipped(self) -> bool:
        return self._cursor.skipped

    def read(self, containing: bytes = b"") -> list[dict[str, Any]]:
        *lines, self._partial = (self._partial + self._cursor.read()).split(b"\n")
        events = []
        for line in lines:
            if containing in line:
                try:
                    found = json.loads(line.decode())
                except (ValueError, RecursionError):
                    continue  # The rest of a line that a full disk cut short.
                if has_fields(found, {"id": str}):
                    events.append(found)
        return events
