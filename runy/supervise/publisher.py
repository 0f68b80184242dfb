"""Writes what a keeper knows to its resource's files, and tells the daemon."""

from __future__ import annotations

from contextlib import suppress

from runy.store.events import append_events, event
from runy.store.resource import FIRST_STATUS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import Detail, Status
    from runy.store.resource import ResourceFiles


class Publisher:
    """Change `status` and `detail`, then `publish`. What the disk refuses is written at the next call."""

    def __init__(self, files: ResourceFiles) -> None:
        self._files = files
        self._written: Status | None = files.status()
        self._announced = self._written
        self._written_detail: Detail | None = None
        self._written_pid: int | None = 0
        self._events: list[bytes] = []
        self.status: Status = dict(self._written or FIRST_STATUS)
        self.detail: Detail = files.detail() or {"crashes": 0, "check": None, "last_exit": None, "cause": ""}
        self.detail.pop("obstacle", None)

    def announce(self) -> None:
        """Puts the status among the events, even if it will have changed again before it is published."""
        if self.status != self._announced:
            self._announced = dict(self.status)
            self._events.append(event(self._files.id, "status", status=self.status))

    def doubt(self) -> None:
        """Notices files that somebody damaged."""
        self._written, self._written_detail = self._files.status(), self._files.detail()

    def publish(self) -> bool:
        """Returns whether the files now say it all."""
        self.announce()
        if not self._write():
            del self._events[:-1]
            if self.status != self._written:
                with suppress(OSError):
                    self._written = None
                    self._files.overwrite_status(self.status)
                    self._written = dict(self.status)
            return False
        if self._events:
            append_events(self._files.store, self._events)
            self._events = []
            self._files.store.wake_daemon()
        return True

    def _write(self) -> bool:
        try:
            if self.detail != self._written_detail:
                self._files.write_detail(self.detail)
                self._written_detail = self.detail.copy()
            if self.status["pid"] != self._written_pid:
                self._files.write_pid("pid", self.status["pid"])
                self._written_pid = self.status["pid"]
            if self.status != self._written:
                self._write_status()
        except OSError:
            return False
        return True

    def _write_status(self) -> None:
        self._files.write_status(self.status)
        self._written = dict(self.status)
        self._events = self._events or [event(self._files.id, "status", status=self.status)]
