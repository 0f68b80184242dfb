"""The things that a user does to a workspace. Each returns when it has happened."""

from __future__ import annotations

import os

from runy.control.asking import ask, ask_leniently, raise_refusal
from runy.control.ending import STOP_TIMEOUT, StopPace, terminate_all
from runy.errors import RunyError
from runy.pacing import Pace
from runy.store.identity import wake
from runy.store.locks import holder
from runy.store.workspace import is_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from runy.store.records import Reply, Request
    from runy.store.resource import ResourceFiles
    from runy.store.workspace import Store

_MOST_ROUNDS = 50
_SLOW_APPLY_PATIENCE = 3.0


def bring_up(store: Store, patterns: list[str], namespace: str | None) -> Reply:
    request: Request = {
        "verb": "up",
        "ids": patterns,
        "namespace": namespace,
        "environment": dict(os.environ),
    }
    return ask(store, request, "start one")


def hold(store: Store, patterns: list[str], namespace: str | None, *, again: bool) -> Reply:
    """Wants these for as long as this program lives, or until it calls `release`."""
    request: Request = {"verb": "hold", "ids": patterns, "namespace": namespace, "again": again}
    return ask(store, {**request, "environment": dict(os.environ)}, "start one")


def release(store: Store) -> None:
    if store.current():
        _after_ending(store, ask(store, {"verb": "release"}))


def take_down(store: Store) -> None:
    """Also ends what still runs from a `.runy/` that was deleted."""
    if not os.path.exists(store.folder) and not os.path.exists(store.state):
        return
    try:
        reply = ask_leniently(store, {"verb": "down"}, "pass")
        failure = reply["error"]
    except OSError as error:
        failure = error.strerror
    if failure:
        terminate_all(store)
        raise RunyError(f"all is stopped, but that could not be recorded: {failure}")
    _after_ending(store, reply)


def _after_ending(store: Store, reply: Reply) -> None:
    pace = StopPace(store)
    if is_up(store.current()):
        await_effects(store, reply)
        return
    while daemon := holder(store.second_daemon_lock):
        if daemon != store.daemon():
            wake(daemon)
        elif pace.elapsed > 0.2 and is_up(store.current()):
            return  # Somebody has brought it up again.
        pace.pause("the processes to stop; `runy ps` shows which")
    if store.ids_in("applied") and not is_up(store.current()):
        ask(store, {"verb": "sync"})  # The daemon was killed halfway.


def await_effects(store: Store, reply: Reply) -> None:
    """Until what can start has, and what had to go has gone. A slow apply gets only a few seconds."""
    pace, rounds = StopPace(store), 0
    while (reply["busy"] or reply["generations"]) and rounds < _MOST_ROUNDS:
        rounds += not reply["busy"]
        for id, generation in reply["generations"].items():
            _await(store.resource(id), generation, _reported, pace)
        if reply["busy"]:
            if not reply["stopping"] and pace.elapsed > _SLOW_APPLY_PATIENCE:
                return
            pace.pause("stops and applies to end")
        reply = ask(store, {"verb": "sync"})


def _reported(files: ResourceFiles, generation: int) -> bool:
    """Or overtaken by a `down`, after which generations count from 1 again."""
    status = files.status()
    if status and status["generation"] >= generation:
        return True
    record = files.spec()
    return record is None or record["generation"] < generation


def _stopped(files: ResourceFiles, generation: int) -> bool:
    record, status = files.spec(), files.status()
    if record is None or record["generation"] != generation or record["run"]:
        return True  # Something has overtaken the stop.
    return not files.keeper() and not files.abandoned() and bool(status and status["pid"] is None)


def _await(
    files: ResourceFiles, generation: int, done: Callable[[ResourceFiles, int], bool], pace: Pace
) -> None:
    """Asks for a pass now and then, in case the keeper was killed meanwhile."""
    next_pass = pace.elapsed + 1
    while not done(files, generation):
        pace.pause(files.id)
        if pace.elapsed > next_pass:
            next_pass = pace.elapsed + 1
            if not files.keeper():
                ask(files.store, {"verb": "sync"}, "pass and leave")


def send_signal(
    store: Store,
    patterns: list[str],
    namespace: str | None,
    signal: Literal["restart", "stop"],
    *,
    wait: bool,
) -> Reply:
    request: Request = {"verb": signal, "ids": patterns, "namespace": namespace}
    reply = ask_leniently(store, request, "pass" if wait else "pass and leave")
    pace = StopPace(store, reply["generations"])
    for id, generation in reply["generations"].items() if wait else ():
        _await(store.resource(id), generation, _stopped if signal == "stop" else _reported, pace)
    raise_refusal(reply)
    if reply["following"] and wait and store.daemon():
        from runy.control.board import Board
        from runy.control.goals import Settled
        from runy.control.waiting import Wait

        board = Board(store, follow=True)
        Wait(board, [Settled(board, reply["following"])]).run(STOP_TIMEOUT)
    else:
        reply["notes"] += [
            f"{id} restarts in a later pass, once what it reads has" for id in reply["following"]
        ]
    return reply


def restart_workspace(store: Store, *, wait: bool) -> Reply:
    """Reads the files again, and takes this program's environment as the snapshot."""
    reply = ask(store, {"verb": "reload", "environment": dict(os.environ)})
    if wait:
        await_effects(store, reply)
    return reply


def switch_namespaces(store: Store, switch: Literal["on", "off", "use"], names: list[str]) -> None:
    await_effects(store, ask(store, {"verb": "switch", "switch": switch, "ids": names}))
