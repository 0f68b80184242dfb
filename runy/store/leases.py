"""The ports that the user's workspaces hold, or held last.

Under the state folder, `ports/NUMBER` lists the leases on one port, of which at most one is in force, and
`ports/holders/` has a file for each resource that says which number is its own. A lease ends by itself when
its workspace's epoch does, so a workspace that is killed or deleted has nothing to give back.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from runy.errors import RunyError
from runy.store.files import names_in, read_json, remove, write_json
from runy.store.identity import boot_id

_LOCK_TIMEOUT = 10
_LOCK_POLL = 0.002


class Lease(NamedTuple):
    port: int
    root: str
    id: str
    in_force: bool


class Holder(NamedTuple):
    """A port resource, in one stay of its workspace."""

    root: str
    id: str
    epoch: str
    checkout: str
    """The top of its git checkout. Empty outside git, like `repository`."""
    repository: str

    def in_force(self) -> bool:
        try:
            record = read_json(f"{self.root}/.runy/workspace.json") or {}
        except OSError:
            return False
        return [record.get(key) for key in ("epoch", "root", "boot")] == [self.epoch, self.root, boot_id()]


class Choice(NamedTuple):
    """The port that a resource got, and the one that it preferred then."""

    value: int
    preferred: int | None


def as_choice(record: object) -> Choice | None:
    """The choice that a stored mapping describes; None for garbage."""
    match record:
        case {"value": int(value), "preferred": int() | None as preferred} if 0 < value < 65536:
            return Choice(value, preferred)
    return None


class Ledger:
    """The leases under a state folder. Reading needs no lock; `grant` and `revoke` need `locked`."""

    def __init__(self, home: str) -> None:
        self._folder = f"{home}/ports"

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        for folder in (self._folder, f"{self._folder}/holders"):
            if not os.path.isdir(folder):
                os.makedirs(folder, 0o700, exist_ok=True)
        lock = FileLock(f"{self._folder}/lock", mode=0o600)
        try:
            lock.acquire(timeout=_LOCK_TIMEOUT, poll_interval=_LOCK_POLL)
        except Timeout:
            raise RunyError(
                f"another runy has held {lock.lock_file} for {_LOCK_TIMEOUT} s; resume or end it"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def ports(self) -> list[int]:
        return sorted(int(name) for name in names_in(self._folder) if name.isdecimal())

    def holders(self, port: int) -> list[Holder]:
        entries = (read_json(f"{self._folder}/{port}") or {}).get("leases")
        return [
            Holder(**entry)
            for entry in (entries if type(entries) is list else ())
            if type(entry) is dict and tuple(entry) == Holder._fields
            if all(type(text) is str and "\0" not in text for text in entry.values())
        ]

    def choice(self, holder: Holder) -> Choice | None:
        """What the resource last chose, in this stay or an earlier one."""
        return as_choice(read_json(self._choice_file(holder)))

    def remember(self, holder: Holder, choice: Choice) -> None:
        write_json(self._choice_file(holder), choice._asdict())

    def grant(self, holder: Holder, choice: Choice) -> None:
        """Moves the resource's lease to a port on which none is in force."""
        # In this order, a kill between any two steps leaves no lease that its holder can't find.
        before = self.choice(holder)
        if before and before.value != choice.value:
            self._drop(holder, before.value)
        if before != choice:
            self.remember(holder, choice)
        # Other workspaces' ended leases stay: each still keeps the port from its own repository's checkouts.
        others = [other for other in self.holders(choice.value) if other.root != holder.root]
        self._write(choice.value, [holder, *(other for other in others if os.path.isdir(other.root))])

    def revoke(self, holder: Holder, port: int) -> None:
        self._drop(holder, port)
        remove(self._choice_file(holder))

    def _drop(self, holder: Holder, port: int) -> None:
        self._write(port, [other for other in self.holders(port) if other[:2] != holder[:2]])

    def _write(self, port: int, holders: list[Holder]) -> None:
        if holders:
            write_json(f"{self._folder}/{port}", {"leases": [holder._asdict() for holder in holders]})
        else:
            remove(f"{self._folder}/{port}")

    def _choice_file(self, holder: Holder) -> str:
        name = hashlib.blake2b(os.fsencode(f"{holder.root}\0{holder.id}"), digest_size=16).hexdigest()
        return f"{self._folder}/holders/{name}"


def leases(home: str) -> list[Lease]:
    """Every lease, ended ones too, by port."""
    ledger = Ledger(home)
    found = []
    in_force: dict[tuple[str, str], bool] = {}
    for port in ledger.ports():
        for holder in ledger.holders(port):
            stay = holder.root, holder.epoch
            if stay not in in_force:
                in_force[stay] = holder.in_force()
            found.append(Lease(port, holder.root, holder.id, in_force[stay]))
    return found


def prune_leases(home: str) -> list[Lease]:
    """Drops the leases of workspaces whose root is gone, and returns them."""
    ledger = Ledger(home)
    dropped = []
    for port in ledger.ports():
        for holder in ledger.holders(port):
            if not os.path.isdir(holder.root):
                with ledger.locked():
                    ledger.revoke(holder, port)
                dropped.append(Lease(port, holder.root, holder.id, in_force=False))
    return dropped
