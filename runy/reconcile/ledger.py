"""A pass's copy of the store. Every change goes through here, to the files and to the reports of them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from runy.store.events import EventReader, append_events, event
from runy.store.identity import boot_id
from runy.store.journal import append_notes, note_lines
from runy.store.locks import Lock, note_in
from runy.store.resource import ResourceFiles, blank_applied, public_part
from runy.store.workspace import FORMAT, Store

if TYPE_CHECKING:
    from runy.store.records import Applied, RenderRecord, Start, Status, WorkspaceRecord


class Action(NamedTuple):
    verb: str
    id: str
    cause: str


class Entry:
    """What the store holds of one resource."""

    __slots__ = ("applied", "files", "id", "render", "status")

    def __init__(self, files: ResourceFiles) -> None:
        self.files = files
        self.id = files.id
        self.applied: Applied | None = None
        self.status: Status | None = None
        self.render: RenderRecord | None = None


def new_epoch() -> str:
    return os.urandom(8).hex()


class Ledger:
    """A dry one changes only itself."""

    record: WorkspaceRecord

    def __init__(self, store: Store, *, dry: bool) -> None:
        self.store = store
        self.dry = dry
        self.entries: dict[str, Entry] = {}
        self.actions: list[Action] = []
        self.rebooted = False
        self.wrote = False
        self.busy: set[str] = set()
        """Resources with a stop or a slow apply under way."""
        self.debouncing: set[str] = set()
        self.awaited: dict[str, int] = {}
        """Generations that keepers have yet to report."""
        self._appointments: dict[str, float] = {}
        self._stored: WorkspaceRecord | None = None
        self._lock: Lock | None = None
        self._stamp: list[str] | None = None
        self._reader = EventReader(store, from_now=True)
        self._events: list[bytes] = []
        self._notes: list[bytes] = []

    def begin(self, lock: Lock | None) -> bool:
        """Starts a pass. True if another program's has written since the last, so `reload` is needed."""
        self._lock, self.wrote = lock, False
        stamp = note_in(lock.path) if lock else []
        foreign, self._stamp = stamp != self._stamp, stamp
        return foreign

    def distrust(self) -> None:
        """After a pass that broke off, memory and files may differ."""
        self._stamp = None

    def reload(self) -> None:
        store = self.store
        self._reader.read()
        self._stored = store.stored()
        found = self._stored or store.recover()
        self.record = found.copy() if found else self._first_record()
        if self.record["boot"] != boot_id():
            self.rebooted = True
            self.record.update({"boot": boot_id(), "epoch": new_epoch(), "holds": {}, "starts": {}})
        self.entries = {}
        if self.dry and not found:
            return
        for id in {*store.ids_in("applied"), *store.ids_in("keepers"), *self.record["resources"]}:
            self.entry(id)

    def _first_record(self) -> WorkspaceRecord:
        return {
            "format": FORMAT,
            "root": self.store.root,
            "state": self.store.state,
            "boot": boot_id(),
            "epoch": new_epoch(),
            "wanted": None,
            "holds": {},
            "starts": {},
            "switches": {},
            "namespaces": [],
            "diagnostics": [],
            "resources": [],
        }

    def entry(self, id: str) -> Entry:
        if id not in self.entries:
            entry = self.entries[id] = Entry(self.store.resource(id))
            if self._stored or not self.dry:
                self.reread(entry)
        return self.entries[id]

    def reread(self, entry: Entry) -> None:
        """Reads a resource's files, and mends those that can be made from the others."""
        files = entry.files
        entry.render, entry.status, applied = files.render(), files.status(), files.applied()
        if applied is None and entry.applied:
            self.write_applied(entry, entry.applied)
        elif applied is None and (
            entry.status or (files.is_process and (files.keeper() or files.abandoned()))
        ):
            entry.applied = blank_applied(entry.id)
        else:
            entry.applied = applied
            if (
                applied
                and not self.is_void(applied)
                and files.spec() != public_part(applied)
                and self._writes()
            ):
                files.make_folder()
                files.write_spec(applied)

    def keepers_news(self, suspects: Iterable[str]) -> Iterable[str]:
        """Takes in the statuses that keepers have published, and returns whose."""
        events = [event for event in self._reader.read(b"/process/") if event["id"] in self.entries]
        news = {event["id"] for event in events if event.get("type") == "lost"}
        named = {event["id"] for event in events if event.get("type") == "status"}
        for id in self.entries if self._reader.skipped else named.union(news, suspects) & self.entries.keys():
            entry = self.entries[id]
            before, entry.status = entry.status, entry.files.status()
            if before != entry.status:
                news.add(id)
        return news

    def is_void(self, applied: Applied) -> bool:
        """Whether it is from before a `down` or a reboot, or is on its way out."""
        return applied["epoch"] != self.record["epoch"]

    def _writes(self) -> bool:
        """Marks the store as changed, before it is, for every other program that has a copy."""
        if self._lock and not self.wrote:
            self.wrote, self._stamp = True, [new_epoch()]
            self._lock.write(*self._stamp)
        return not self.dry

    def save_record(self) -> None:
        if self.record != self._stored and self._writes():
            self.store.write(self.record)
            self._stored = self.record.copy()

    def keep_wish(self, id: str, wish: Start | None) -> None:
        """Remembers what is asked of a process that can't be given it yet; None forgets."""
        if self.record["starts"].get(id) == wish:
            return
        if self._stored and self.record["starts"] is self._stored["starts"]:
            self.record["starts"] = dict(self.record["starts"])
        if wish is None:
            del self.record["starts"][id]
        else:
            self.record["starts"][id] = wish

    def doubt_record(self) -> None:
        if self.store.stored() is None:
            self._stored = None

    def write_applied(self, entry: Entry, applied: Applied) -> None:
        before, entry.applied = entry.applied, applied
        if self._writes():
            entry.files.make_folder()
            entry.files.write_applied(applied)
            if before is None or public_part(before) != public_part(applied):
                entry.files.write_spec(applied)

    def write_status(self, entry: Entry, status: Status) -> None:
        if status != entry.status and self._writes():
            entry.files.make_folder()
            entry.files.write_status(status)
            self._events.append(event(entry.id, "status", status=status))
        entry.status = status

    def write_render(self, entry: Entry, render: RenderRecord) -> None:
        before, entry.render = entry.render, render
        if render == before or not self._writes():
            return
        entry.files.make_folder()
        entry.files.write_render(render)
        self._events.append(event(entry.id, "condition", **render))
        if render["error"] != (before and before.get("error")):
            self.note(f"error: {render['error']}" if render["error"] else f"fixed: {entry.id}")

    def void(self, entry: Entry) -> None:
        if self._writes():
            entry.files.void()
            if entry.status:
                self._events.append(event(entry.id, "status", status=None))
        entry.applied = entry.status = None

    def forget(self, entry: Entry) -> None:
        """For a resource that is no longer active, and has stopped."""
        del self.entries[entry.id]
        if entry.render and self._writes():
            entry.files.remove_render()
            self._events.append(event(entry.id, "removed"))

    def act(self, verb: str, id: str, cause: str) -> None:
        self.actions.append(Action(verb, id, cause))
        self.note(f"{verb} {id}: {cause}")

    def note(self, text: str) -> None:
        if not self.dry:
            self._notes.append(note_lines(text))

    def flush(self) -> None:
        if self._events:
            append_events(self.store, self._events)
        if self._notes:
            append_notes(self.store.journal, self._notes)
        self._events, self._notes = [], []

    def look_again(self, id: str, seconds: float) -> None:
        self._appointments[id] = time.monotonic() + seconds

    def next_appointment(self) -> float:
        return min(self._appointments.values(), default=float("inf"))

    def appointments_due(self) -> list[str]:
        now = time.monotonic()
        due = [id for id, moment in self._appointments.items() if moment <= now]
        for id in due:
            del self._appointments[id]
        return due
