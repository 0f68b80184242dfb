"""All of a user's workspaces, as their state folder knows them."""

from __future__ import annotations

import os

from runy.store.leases import leases, prune_leases
from runy.store.locks import holder
from runy.store.workspace import Store, is_up, known_workspaces, state_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import WorkspaceListing


def _stores() -> list[Store]:
    return [Store(record["root"], record["state"]) for record in known_workspaces(state_home())]


def list_workspaces() -> list[WorkspaceListing]:
    ports: dict[str, dict[str, int]] = {}
    stores = _stores()
    for lease in leases(state_home()):
        if lease.in_force:
            ports.setdefault(lease.root, {})[lease.id] = lease.port
    return [
        {
            "root": store.root,
            "state": "gone" if not os.path.isdir(store.root) else "up" if is_up(store.current()) else "down",
            "daemon": holder(store.second_daemon_lock),
            "running": sum(bool(holder(store.resource(id).second_lock)) for id in store.ids_in("keepers")),
            "ports": ports.get(store.root, {}),
        }
        for store in sorted(stores, key=lambda store: store.root)
    ]


def prune(*, dry: bool) -> list[str]:
    """Returns the roots that are gone."""
    from shutil import rmtree

    from runy.control.ending import terminate_all

    gone = [store for store in _stores() if not os.path.isdir(store.root)]
    for store in () if dry else gone:
        terminate_all(store)
        rmtree(store.state)
    if not dry and os.path.isdir(state_home()):
        prune_leases(state_home())
    return sorted(store.root for store in gone)
