"""A process's folder and environment, for commands that run something in its place."""

from __future__ import annotations

import os
from typing import NamedTuple

from runy.errors import RunyError, UsageError
from runy.reconcile.reconciler import survey
from runy.store.ids import select_one
from runy.store.resource import kind_of
from runy.store.workspace import Store
from runy.supervise.launch import environment_of, folder_of

# They describe the terminal that the command is run from, not the one that the snapshot came from.
_CALLERS = ("TERM", "COLORTERM")


class Surroundings(NamedTuple):
    folder: str
    own: dict[str, str | None]
    """What its spec and the env files add to the snapshot. None unsets."""
    environment: dict[str, str]


def surroundings_of(store: Store, pattern: str, namespace: str | None) -> Surroundings:
    """As it would be started now, whatever its `needs`; failing that, as it was last."""
    reconciler = survey(store)
    id = select_one(pattern, reconciler.membership.active, namespace)
    if kind_of(id) != "process":
        raise UsageError(f"{id} is a {kind_of(id)}; only a process has an environment")
    entry = reconciler.ledger.entry(id)
    process = reconciler.processes.as_it_would_start(entry, reconciler.renderer)
    if process is None:
        assert entry.render
        waits = [wait for wait in entry.render["waiting_on"] if "${" not in wait]
        raise RunyError(
            entry.render["error"] or f"{id} waits for {', '.join(waits)}; `runy up` applies what it reads"
        )
    snapshot = reconciler.sources.snapshot["variables"]
    own = (
        {k: v for k, v in process.env_under.items() if k not in snapshot}
        | process.env_over
        | process.spec["env"]
    )
    folder = folder_of(process.spec, process.base)
    terminal = {name: os.environ[name] for name in _CALLERS if name in os.environ}
    return Surroundings(folder, own, environment_of(id, store.root, folder, snapshot, terminal, own))
