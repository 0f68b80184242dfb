"""A workspace's two folders: `.runy/` in its root, and its private one in the user's state folder."""

from __future__ import annotations

import os
import stat

from runy import KINDS
from runy.errors import RunyError
from runy.store import fields
from runy.store.files import ANY, has_fields, names_in, read_json, remove, write_bytes, write_json
from runy.store.identity import boot_id, wake
from runy.store.ids import kind_of
from runy.store.locks import Lock, holder
from runy.store.resource import ResourceFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from runy.store.files import Fields
    from runy.store.records import Snapshot, WorkspaceRecord

FORMAT = 1
_PRIVATE_FOLDERS = ("applied", "keepers", "memos", "requests")


def state_home() -> str:
    given = os.environ.get("XDG_STATE_HOME", "")
    return os.path.join(given if os.path.isabs(given) else os.path.expanduser("~/.local/state"), "runy")


def slug_of(root: str) -> str:
    """A DNS-safe word that differs between two checkouts."""
    import re
    from hashlib import sha256

    word = re.sub("[^a-z0-9]+", "-", os.path.basename(root).lower())[:40].strip("-")
    return f"{word or 'runy'}-{sha256(os.fsencode(root)).hexdigest()[:10]}"


def is_up(record: WorkspaceRecord | None) -> bool:
    """Whether anything is wanted."""
    return record is not None and bool(record["wanted"] or record["holds"])


def known_workspaces(home: str) -> list[WorkspaceRecord]:
    """What the state folder last heard of each of the user's workspaces."""
    refuse_newer(f"{home}/format.json")
    found = (_read_record(f"{home}/workspaces/{name}") for name in names_in(f"{home}/workspaces"))
    return [record for record in found if record]


def refuse_newer(path: str) -> Any:
    """The JSON in a file that carries a format version, unless a later runy wrote it."""
    value = read_json(path, {"format": int})
    if value and value["format"] > FORMAT:
        raise RunyError(
            f"{os.path.dirname(path)} has format {value['format']}, from a newer runy; "
            f"this one reads format {FORMAT}. Upgrade runy"
        )
    return value


def _read_record(folder: str) -> WorkspaceRecord | None:
    record: WorkspaceRecord | None = refuse_newer(f"{folder}/workspace.json")
    return record if has_fields(record, fields.WORKSPACE) else None


def require_private(folder: str) -> None:
    """Refuses a folder that somebody else could have prepared. A missing one passes."""
    try:
        found = os.lstat(folder)
    except FileNotFoundError:
        return
    if not stat.S_ISDIR(found.st_mode):
        what = "a symlink" if stat.S_ISLNK(found.st_mode) else "not a folder"
        raise RunyError(f"{folder} is {what}; remove it, and runy makes its own")
    if found.st_uid != os.geteuid():
        raise RunyError(f"{folder} belongs to another user (uid {found.st_uid}); run runy as that user")


def make_private(folder: str) -> None:
    os.makedirs(folder, 0o700, exist_ok=True)
    require_private(folder)
    if os.stat(folder).st_mode & 0o077:
        os.chmod(folder, 0o700)


class Store:
    """Opening a store writes nothing; `create` does."""

    def __init__(self, root: str, state: str | None = None) -> None:
        self.root = root
        self.folder = os.path.join(root, ".runy")
        self.events = f"{self.folder}/events"
        self.journal = f"{self.folder}/workspace.journal"
        self.daemon_lock = f"{self.folder}/daemon.lock"
        self.daemon_pid = f"{self.folder}/reconcile.pid"
        self.pass_lock = f"{self.folder}/pass.lock"
        self._state = state
        require_private(self.folder)

    @property
    def state(self) -> str:
        """The private folder. `workspace.json` names it, because cron lacks `XDG_STATE_HOME`."""
        if self._state is None and self.stored() is None:
            self._state = f"{state_home()}/workspaces/{slug_of(self.root)}"
        return self._state or ""

    @property
    def home(self) -> str:
        return os.path.dirname(os.path.dirname(self.state))

    def stored(self) -> WorkspaceRecord | None:
        """`workspace.json`, unless it came here in a copy of another root."""
        record = _read_record(self.folder)
        if record is None or record["root"] != self.root:
            return None
        self._state = self._state or record["state"]
        return record

    def recover(self) -> WorkspaceRecord | None:
        """`workspace.json`, or its twin in the state folder if it is there but unreadable."""
        record = self.stored()
        if record is None and os.path.exists(f"{self.folder}/workspace.json") and not self.is_copy():
            return _read_record(self.state)
        return record

    def current(self) -> WorkspaceRecord | None:
        """The record, if what it describes has not been voided by a reboot."""
        record = self.recover()
        return record if record and record["boot"] == boot_id() else None

    def is_copy(self) -> bool:
        record = _read_record(self.folder)
        return record is not None and record["root"] != self.root

    def former_self(self) -> Store | None:
        """The workspace that this `.runy/` belonged to, if it was moved here and not copied."""
        record = _read_record(self.folder)
        if record is None or record["root"] == self.root:
            return None
        there = f"{record['root']}/.runy"
        if os.path.exists(there) and not os.path.samefile(there, self.folder):
            return None
        # One from an archive or an image may name any folder.
        ours = os.path.isdir(record["state"]) and os.stat(record["state"]).st_uid == os.geteuid()
        twin = _read_record(record["state"]) if ours else None
        return Store(record["root"], record["state"]) if twin and twin["root"] == record["root"] else None

    def write(self, record: WorkspaceRecord) -> None:
        write_json(f"{self.folder}/workspace.json", record)
        write_json(f"{self.state}/workspace.json", record)

    def create(self) -> None:
        """Makes both folders, and empties a `.runy/` that was copied from elsewhere."""
        self.stored()
        marker = f"{self.home}/format.json"
        versioned = refuse_newer(marker)
        make_private(self.home)
        if not versioned:
            write_json(marker, {"format": FORMAT})
        for name in _PRIVATE_FOLDERS:
            os.makedirs(f"{self.state}/{name}", 0o700, exist_ok=True)
        make_private(self.folder)
        if self.is_copy():
            self._empty_copy()
        if not os.path.exists(f"{self.folder}/.gitignore"):
            write_bytes(f"{self.folder}/.gitignore", b"*\n")

    def _empty_copy(self) -> None:
        from shutil import rmtree

        with Lock(self.pass_lock) as lock:
            lock.take(wait=True)
            if not self.is_copy():
                return
            # workspace.json goes last: while it is there, nobody obeys the rest.
            for name in sorted(names_in(self.folder), key="workspace.json".__eq__):
                path = f"{self.folder}/{name}"
                if os.path.isdir(path) and not os.path.islink(path):
                    rmtree(path)
                elif path != self.pass_lock:
                    remove(path)

    def resource(self, id: str) -> ResourceFiles:
        return ResourceFiles(self, id)

    def ids_in(self, private_folder: str) -> list[str]:
        """The resources that have a file in `applied`, `keepers` or `memos`, where strays may lie too."""
        names = names_in(f"{self.state}/{private_folder}")
        stems = (name[:-5] for name in names if name.endswith((".json", ".lock")))
        ids = (stem.replace(".", "/", 2) for stem in stems if stem.count(".") >= 2)
        return [id for id in ids if kind_of(id) in KINDS]

    def urge(self, ids: Iterable[str]) -> None:
        """For a wait on keepers that drags on: resumes the suspended, and raises at an obstacle."""
        wake(holder(self.second_daemon_lock), resume=True)
        for id in ids:
            files = self.resource(id)
            wake(files.keeper(), resume=True)
            if obstacle := files.obstacle():
                raise RunyError(f"{id} is still stopping: {obstacle}")

    def ids_with_folders(self) -> list[str]:
        return [
            f"{namespace.removesuffix('.d')}/{kind}/{name}"
            for namespace in names_in(self.folder)
            for kind in names_in(f"{self.folder}/{namespace}")
            for name in names_in(f"{self.folder}/{namespace}/{kind}")
        ]

    def daemon(self) -> int | None:
        """The pid of the live daemon."""
        return holder(self.daemon_lock)

    @property
    def second_daemon_lock(self) -> str:
        """Names the daemon even when `.runy/` has been deleted."""
        return f"{self.state}/daemon.lock"

    def wake_daemon(self) -> bool:
        return wake(self.daemon())

    def snapshot(self) -> Snapshot | None:
        snapshot: Snapshot | None = read_json(f"{self.state}/environment.json", fields.SNAPSHOT)
        return snapshot

    def write_snapshot(self, snapshot: Snapshot | None) -> None:
        if snapshot is None:
            remove(f"{self.state}/environment.json")
        else:
            write_json(f"{self.state}/environment.json", snapshot)

    def cache(self, name: str, required: Fields = ANY) -> Any:
        """Something that is only costly to work out again."""
        return read_json(f"{self.state}/{name}.cache.json", required)

    def write_cache(self, name: str, value: object) -> None:
        write_json(f"{self.state}/{name}.cache.json", value)
