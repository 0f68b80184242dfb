"""A process's folder and environment, for commands that run something in its place."""

from __future__ import annotations

import os

from runy.control.choosing import choose_process
from runy.control.waiting import current_board
from runy.errors import RunyError
from runy.folders import folder_of
from runy.supervise.launch import environment_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from runy.store.records import Spec
    from runy.store.workspace import Store

# They describe the terminal that the command is run from, not the one that the snapshot came from.
_CALLERS = ("TERM", "COLORTERM")


class Surroundings:
    def __init__(
        self,
        store: Store,
        id: str,
        spec: Spec,
        base: str,
        *,
        under: Mapping[str, str],
        snapshot: Mapping[str, str],
        over: Mapping[str, str],
    ) -> None:
        self.folder = folder_of(spec, base)
        self.own: dict[str, str | None] = {
            **{name: value for name, value in under.items() if name not in snapshot},
            **over,
            **spec["env"],
        }
        """What its spec and the env files add to the snapshot. None unsets."""
        terminal = {name: os.environ[name] for name in _CALLERS if name in os.environ}
        self.environment = environment_of(id, store.root, self.folder, snapshot, terminal, self.own)


def surroundings_of(store: Store, pattern: str, namespace: str | None) -> Surroundings:
    """As it would be started now, whatever its `needs`; failing that, as it was last."""
    return _as_applied(store, pattern, namespace) or _as_rendered(store, pattern, namespace)


def _as_applied(store: Store, pattern: str, namespace: str | None) -> Surroundings | None:
    """The quick way, for a process on which the daemon has nothing left to do."""
    if not store.daemon() or not (board := current_board(store)).up:
        return None
    row = board.row(choose_process(board.record, pattern, namespace))
    applied, snapshot = row.files.applied(), store.snapshot()
    if row.render["condition"] != "Resolved" or row.render["due"] or not applied or not snapshot:
        return None
    layers = {"under": applied["env_under"], "snapshot": snapshot["variables"], "over": applied["env_over"]}
    return Surroundings(store, row.id, applied["spec"], applied["base"], **layers)


def _as_rendered(store: Store, pattern: str, namespace: str | None) -> Surroundings:
    from runy.reconcile.reconciler import survey

    reconciler = survey(store)
    entry = reconciler.ledger.entry(choose_process(reconciler.ledger.record, pattern, namespace))
    process = reconciler.processes.as_it_would_start(entry, reconciler.renderer)
    if process is None:
        assert entry.render
        waits = ", ".join(wait for wait in entry.render["waiting_on"] if "${" not in wait)
        raise RunyError(
            entry.render["error"] or f"{entry.id} waits for {waits}; `runy up` applies what it reads"
        )
    snapshot = reconciler.sources.snapshot["variables"]
    layers = {"under": process.env_under, "snapshot": snapshot, "over": process.env_over}
    return Surroundings(store, entry.id, process.spec, process.base, **layers)
