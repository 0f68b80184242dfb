"""The workspace as its files show it: one row for each resource. It asks no server."""

from __future__ import annotations

from runy.store.files import version_of
from runy.store.workspace import is_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from runy.store.events import EventReader
    from runy.store.records import DiagnosticRecord, Listing, RenderRecord, Status, WorkspaceRecord
    from runy.store.resource import ResourceFiles
    from runy.store.workspace import Store


def diagnostic_line(found: DiagnosticRecord) -> str:
    return f"{found['file']}:{found['line']}:{found['column']}: {found['message']}"


class Row:
    __slots__ = ("files", "id", "render", "status")

    def __init__(self, files: ResourceFiles, render: RenderRecord, status: Status | None) -> None:
        self.files = files
        self.id = files.id
        self.render = render
        self.status = status

    def listing(self) -> Listing:
        namespace, kind, name = self.id.split("/")
        render = self.render
        return {
            "id": self.id,
            "namespace": namespace,
            "kind": kind,
            "name": name,
            "condition": render["condition"],
            "waiting_on": render["waiting_on"],
            "error": render["error"],
            "status": self.status,
        }


class Board:
    """While the workspace is up, it shows what the last pass wrote. Otherwise it renders the files itself."""

    record: WorkspaceRecord

    def __init__(self, store: Store, *, follow: bool = False, fresh: bool = False) -> None:
        """`follow` makes `refresh` possible. `fresh` renders the files if no daemon follows them."""
        self.store = store
        self.up = False
        self.ids: dict[str, None] = {}
        self._fresh = fresh
        self._rows: dict[str, Row] = {}
        self._renders: dict[str, RenderRecord] = {}
        self._has_statuses = False
        self._events: EventReader | None = None
        if follow:
            from runy.store.events import EventReader

            self._events = EventReader(store, from_now=True)
        self.reload()

    def reload(self) -> None:
        self._seen = self._record_stamp()
        record = self.store.current()
        self.up, self._has_statuses = is_up(record), record is not None
        self._rows, self._renders = {}, {}
        if record and self.up and not (self._fresh and not self.store.daemon()):
            self.record = record
        else:
            self.record = self._survey()
        self.ids = dict.fromkeys(self.record["resources"])

    def _survey(self) -> WorkspaceRecord:
        from runy.reconcile.reconciler import survey

        ledger = survey(self.store).ledger
        self._renders = {id: entry.render for id, entry in ledger.entries.items() if entry.render}
        return ledger.record

    def _record_stamp(self) -> tuple[int, int] | None:
        return version_of(f"{self.store.folder}/workspace.json")

    def row(self, id: str) -> Row:
        """Of one of `ids`."""
        if id not in self._rows:
            files = self.store.resource(id)
            render = self._renders.get(id) or files.render() or self._unwritten(id)
            self._rows[id] = Row(files, render, files.live_status() if self._has_statuses else None)
        return self._rows[id]

    def _unwritten(self, id: str) -> RenderRecord:
        if not self._renders and not self.store.daemon():
            self._survey()
        return self._renders.get(id, _UNREAD)

    def rows(self, ids: Iterable[str] | None = None) -> list[Row]:
        return [self.row(id) for id in (self.ids if ids is None else ids)]

    def forget(self, ids: Iterable[str]) -> None:
        """Has these rows read again."""
        for id in ids:
            self._rows.pop(id, None)

    def on_outdated(self) -> None:
        self.reload()

    def refresh(self) -> set[str] | None:
        """Takes in what has changed. Returns the ids of those rows; None if it may be any, or the list."""
        assert self._events
        changed = {event["id"] for event in self._events.read()}
        if self._events.skipped or self._seen != self._record_stamp() or (changed and self._renders):
            self.on_outdated()
            return None
        self.forget(changed)
        return changed & self.ids.keys()


# Between a pass's listing a resource and its rendering it, and until it mends a damaged file.
_UNREAD: RenderRecord = {
    "condition": "Pending",
    "waiting_on": [],
    "error": None,
    "reads": [],
    "wanted": True,
    "due": "the next pass renders it",
}
