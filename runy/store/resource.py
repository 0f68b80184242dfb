"""The files of one resource."""

from __future__ import annotations

import json
import os

from runy.store import fields
from runy.store.files import ANY, read_json, remove, write_bytes, write_json
from runy.store.ids import kind_of
from runy.store.locks import holder, note_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runy.store.files import Fields
    from runy.store.records import Applied, Detail, RenderRecord, SpecRecord, Status
    from runy.store.workspace import Store

LIVE_STATES = ("running", "stopping", "backoff")
"""The states that only a live keeper can vouch for."""

FIRST_STATUS: Status = {
    "pid": None,
    "state": "idle",
    "restarts": 0,
    "healthy": False,
    "exit_code": None,
    "signal": None,
    "error": None,
    "started_at": None,
    "successes": 0,
    "generation": 0,
}


def blank_applied(id: str) -> Applied:
    """With no epoch, it stands for a keeper whose record is lost, and has that keeper stopped."""
    return {
        "id": id,
        "epoch": "",
        "generation": 0,
        "hold": None,
        "stopped_on": None,
        "spec": {},
        "shown": {},
        "base": "",
        "file": "",
        "digest": "",
        "reads": [],
        "cause": "",
        "task": False,
        "resumed": 0,
        "env_under": {},
        "env_over": {},
        "watch_stamp": None,
        "watch_content": None,
        "status": None,
    }


def public_part(applied: Applied) -> SpecRecord:
    return {
        "generation": applied["generation"],
        "run": applied["hold"] is None,
        "spec": applied["shown"],
        "task": applied["task"],
        "cause": applied["cause"],
    }


class ResourceFiles:
    __slots__ = ("folder", "id", "is_process", "kind", "store")

    def __init__(self, store: Store, id: str) -> None:
        self.store = store
        self.id = id
        self.kind = kind_of(id)
        self.is_process = self.kind == "process"
        # A namespace may be called `events`, as the file beside the namespaces is.
        self.folder = f"{store.folder}/{'events.d' + id[6:] if id.startswith('events/') else id}"

    def _private(self, folder: str, ending: str = "json") -> str:
        return f"{self.store.state}/{folder}/{self.id.replace('/', '.')}.{ending}"

    @property
    def lock(self) -> str:
        return f"{self.folder}/lock"

    @property
    def second_lock(self) -> str:
        """Outlasts a deleted `.runy/`. Both note the keeper, its run's token, and its child."""
        return self._private("keepers", "lock")

    @property
    def journal(self) -> str:
        return f"{self.folder}/journal"

    def make_folder(self) -> None:
        """Never makes `.runy/` itself: its deletion must stay noticed."""
        if not os.path.isdir(self.folder):
            kind = os.path.dirname(self.folder)
            for folder in (os.path.dirname(kind), kind, self.folder):
                if not os.path.isdir(folder):
                    os.mkdir(folder, 0o700)

    def keeper(self) -> int | None:
        return holder(self.lock) or holder(self.second_lock)

    def abandoned(self) -> bool:
        """Whether a keeper died without clearing up."""
        return self.keeper() is None and bool(note_in(self.second_lock) or note_in(self.lock))

    def render(self) -> RenderRecord | None:
        record: RenderRecord | None = read_json(f"{self.folder}/render.json", fields.RENDER)
        return record if record and record["condition"] in ("Resolved", "Pending", "Error") else None

    def write_render(self, record: RenderRecord) -> None:
        write_json(f"{self.folder}/render.json", record)

    def applied(self) -> Applied | None:
        applied: Applied | None = read_json(self._private("applied"), fields.APPLIED)
        return applied

    def write_applied(self, applied: Applied) -> None:
        write_json(self._private("applied"), applied)

    def spec(self) -> SpecRecord | None:
        record: SpecRecord | None = read_json(f"{self.folder}/spec.json", fields.SPEC)
        return record

    def write_spec(self, applied: Applied) -> None:
        write_json(f"{self.folder}/spec.json", public_part(applied))

    def status(self) -> Status | None:
        """As published. `live_status` is the one to show."""
        status: Status | None = read_json(f"{self.folder}/status.json", fields.STATUS.get(self.kind, ANY))
        return status

    def live_status(self) -> Status | None:
        """The status, corrected if the keeper that vouched for it has died."""
        status = self.status()
        if status and status.get("state") in LIVE_STATES and self.keeper() is None:
            # It may have published once more and left in good order since the first read.
            status = self.status()
            if status and status["state"] in LIVE_STATES and self.keeper() is None:
                lost = "its keeper was killed; the next pass starts it again"
                if not os.path.exists(self.second_lock):
                    lost = "the state folder was deleted; `runy up` starts it again"
                return {**status, "state": "failed", "pid": None, "healthy": False, "error": lost}
        return status

    def status_written_ns(self) -> int:
        try:
            return os.stat(f"{self.folder}/status.json").st_mtime_ns
        except FileNotFoundError:
            return 0

    def write_status(self, status: Status) -> None:
        write_json(f"{self.folder}/status.json", status)

    def overwrite_status(self, status: Status) -> None:
        """For a full disk: one write into the old status's room. Failing that, the old one goes."""
        path = f"{self.folder}/status.json"
        try:
            with open(path, "r+b", buffering=0) as file:
                file.write(json.dumps(status).encode().ljust(os.fstat(file.fileno()).st_size))
        except OSError:
            remove(path)
            raise

    def detail(self) -> Detail | None:
        detail: Detail | None = read_json(f"{self.folder}/detail.json", fields.DETAIL)
        return detail

    def obstacle(self) -> str | None:
        """Why its keeper can't finish stopping it, if somebody has to step in."""
        detail = self.detail()
        return detail.get("obstacle") if detail and self.keeper() else None

    def write_detail(self, detail: Detail) -> None:
        write_json(f"{self.folder}/detail.json", detail)

    def write_pid(self, name: str, pid: int | None) -> None:
        """`pid` and `keeper.pid` are for people and scripts; runy trusts only the lock's note."""
        if pid is None:
            remove(f"{self.folder}/{name}")
        else:
            write_bytes(f"{self.folder}/{name}", b"%d\n" % pid)

    def memo(self, ending: str = "json", required: Fields = ANY) -> dict[str, Any]:
        """What its kind remembers across `down`."""
        return read_json(self._private("memos", ending), required) or {}

    def write_memo(self, memo: dict[str, Any], ending: str = "json") -> None:
        if memo:
            write_json(self._private("memos", ending), memo)
        else:
            remove(self._private("memos", ending))

    def void(self) -> None:
        """Forgets the status and the applied spec. The journal stays."""
        for name in ("status.json", "detail.json", "spec.json", "pid", "keeper.pid"):
            remove(f"{self.folder}/{name}")
        remove(self._private("applied"))

    def remove_render(self) -> None:
        remove(f"{self.folder}/render.json")

    def erase(self) -> None:
        """Removes the folder of a resource that no longer exists."""
        from shutil import rmtree

        rmtree(self.folder, ignore_errors=True)
        remove(self.second_lock)
        # The other kinds' memos stay: a folder's proves what runy wrote, and a port's keeps its value.
        for ending in ("files", "journal", "json") if self.is_process else ("files", "failure"):
            self.write_memo({}, ending)
