"""Decides what to do about one process. Pure: the pass gathers the facts and carries out the decision."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from runy.kinds.interface import Watched
from runy.lists import as_list
from runy.store.resource import LIVE_STATES

if TYPE_CHECKING:
    from runy.store.records import Applied, Condition, Spec, Status

KEEP_THE_CHILD = ("journal", "stop", "task", "autostart")
"""The keys that change without a new run."""
EDIT_WAITING = "an edit is waiting"

Wish = Literal["restart", "stop", "ensure", "retry", "again", "follow"]
Verb = Literal["start", "rerun", "skip", "idle", "stop", "resume", "update", "nothing"]


class Desired(NamedTuple):
    """What a process would be applied with."""

    spec: Spec
    """Text is text in it, `env` is one mapping, and `health` a list."""
    base: str
    task: bool
    env_under: dict[str, str]
    env_over: dict[str, str]


class Facts(NamedTuple):
    condition: Condition
    desired: Desired | None
    """None while its spec can't be rendered."""
    applied: Applied | None
    status: Status | None
    wish: Wish | None = None
    watched: Watched | None = None
    snapshot: Mapping[str, str] = {}
    may_change: bool = False
    """Its spec can't be rendered yet, and may well come out different."""
    was_waiting: bool = False
    """Its `needs` were falsy at the last look."""
    finished_ns: int = 0
    cached: bool = False
    """Its spec and watched content match its last success."""
    digest: str | None = None
    """Of its document."""


class Decision(NamedTuple):
    """`start` takes the desired spec and `rerun` the applied one. `update` keeps the child."""

    verb: Verb
    cause: str = ""
    due: str | None = None
    """Why a new run is due that can't start yet. Readers don't get the status meanwhile."""


def plan(facts: Facts) -> Decision:
    if facts.wish == "follow" and facts.condition == "Resolved":
        facts = facts._replace(wish="restart")
    if facts.wish == "stop" and (facts.applied or facts.condition == "Resolved"):
        return Decision("stop", "stop signal")
    if facts.condition != "Resolved" or facts.desired is None:
        return _unresolved(facts)
    if facts.applied is None:
        return _fresh(facts, "first start", autostart=facts.desired.spec.get("autostart", True))
    return _resolved(facts, facts.desired, facts.applied)


def applied_after(facts: Facts, decision: Decision, start_from: Applied) -> Applied:
    """What the keeper is to read next. `start_from` is the applied record, or a blank one."""
    applied, verb, desired, watched = start_from.copy(), decision.verb, facts.desired, facts.watched
    if verb == "nothing":
        return applied
    if verb == "rerun":
        applied["watch_content"] = None  # It runs on files that may have changed since.
    elif desired and facts.condition == "Resolved":
        applied.update({"spec": desired.spec, "base": desired.base, "task": desired.task})
        applied.update({"env_under": desired.env_under, "env_over": desired.env_over})
        applied["watch_stamp"] = watched.stamp if watched else None
        applied["watch_content"] = watched.content if watched else None
    if verb in ("start", "rerun", "skip", "idle") or facts.applied is None:
        applied["generation"] = max(applied["generation"], (facts.status or {}).get("generation", 0)) + 1
    applied["stopped_on"] = facts.digest if verb == "stop" and facts.condition != "Resolved" else None
    if verb == "resume":
        applied["resumed"] += 1
    elif verb != "update":
        applied["hold"] = "stopped" if verb == "stop" else "idle" if verb == "idle" else None
        applied["cause"] = decision.cause
    return applied


def _unresolved(facts: Facts) -> Decision:
    applied = facts.applied
    if applied is None:
        return Decision("nothing")
    edited = facts.may_change or (facts.desired and changed_keys(applied, facts.desired))
    due = EDIT_WAITING if edited else None
    if facts.wish in ("again", "follow") or (
        facts.wish in ("ensure", "retry") and _state(facts) in ("failed", "stopped", "idle")
    ):
        due = due or "a new run was asked for"
    if not applied["hold"] and (trigger := _trigger(facts, applied)):
        due = due or f"{trigger}; held"
    # What it waits for is often what will trigger it, as generated code triggers a build.
    triggerable = "restart_on" in applied["spec"] or (applied["task"] and "watch" in applied["spec"])
    if facts.condition == "Pending" and triggerable and not applied["hold"]:
        due = due or "it may have to run again"
    if facts.wish == "restart":
        return Decision("rerun", "restart signal", due)
    return Decision("nothing", due=due)


def _fresh(facts: Facts, cause: str, *, autostart: bool) -> Decision:
    """A new generation, once the files have come to rest."""
    if not autostart and facts.wish not in ("ensure", "again", "restart"):
        return Decision("idle", "autostart is false")
    if facts.wish in ("restart", "again"):
        return Decision("start", "restart signal" if facts.wish == "restart" else "runy run")
    if facts.watched and facts.watched.debouncing:
        return Decision("nothing", due=f"{_file_cause(facts.watched)}; debouncing")
    if facts.cached and not _under_way(facts):
        return Decision("skip", "its spec and watched files match its last success")
    return Decision("start", cause)


def _resolved(facts: Facts, desired: Desired, applied: Applied) -> Decision:
    state, wish, autostart = _state(facts), facts.wish, desired.spec.get("autostart", True)
    # One that always restarts may never be seen to have finished.
    busy_task = desired.task and desired.spec.get("restart") != "always" and _under_way(facts)
    older_than_stop = applied["stopped_on"] is not None and applied["stopped_on"] == facts.digest
    if (keys := changed_keys(applied, desired)) and not older_than_stop:
        cause = f"spec changed: {', '.join(keys[:5])}{', …' * (len(keys) > 5)}"
        alive = not applied["hold"] and (state is None or state in LIVE_STATES)
        return _fresh(facts, cause, autostart=autostart or alive)
    if wish == "again" and busy_task:
        return Decision("nothing", due="a new run was asked for; queued")
    if wish in ("restart", "again"):
        return _fresh(facts, "", autostart=True)
    if applied["hold"]:
        if wish == "ensure" or (applied["hold"] == "idle" and autostart):
            return _fresh(facts, "runy up" if wish else "autostart is true", autostart=True)
        return Decision("update")
    if trigger := _trigger(facts, applied):
        if busy_task:
            return Decision("nothing", due=f"{trigger}; queued")
        decision = _fresh(facts, trigger, autostart=True)
        return Decision("update") if decision.verb == "skip" and state == "exited" else decision
    retried = wish in ("ensure", "retry")
    recovered = facts.was_waiting and desired.spec.get("restart") in ("always", "on-failure")
    if state == "failed" and (retried or recovered):
        return _fresh(facts, "runy up" if retried else "its needs are met again", autostart=True)
    return Decision("resume" if (retried and state == "backoff") or recovered else "update")


def _state(facts: Facts) -> str | None:
    """None until its keeper has reported the applied generation."""
    if facts.applied and facts.status and facts.status["generation"] == facts.applied["generation"]:
        state: str = facts.status["state"]
        return state
    return None


def _under_way(facts: Facts) -> bool:
    return bool(facts.applied and not facts.applied["hold"]) and _state(facts) in (
        None,
        "running",
        "stopping",
    )


def _trigger(facts: Facts, applied: Applied) -> str | None:
    """What has happened since the applied run started that asks for another."""
    watched, desired = facts.watched, facts.desired
    if watched and watched.stamp != applied["watch_stamp"] and not _own_rewrite(facts, applied, watched):
        return _file_cause(watched)
    if desired is None:
        return None
    # As text, since 1 == True.
    values = (
        dict(enumerate(map(repr, as_list(spec.get("restart_on")))))
        for spec in (applied["spec"], desired.spec)
    )
    if moved := differing(*values):
        return f"the value of restart_on[{moved[0]}] changed"
    if (desired.env_under, desired.env_over) != (applied["env_under"], applied["env_over"]):
        before = {**applied["env_under"], **facts.snapshot, **applied["env_over"]}
        after = {**desired.env_under, **facts.snapshot, **desired.env_over}
        if names := [name for name in differing(before, after) if name not in desired.spec["env"]]:
            # The last line of an unquoted base64 secret reads as a name with no value.
            shown = [name for name in names if f"{before.get(name, '')}{after.get(name, '')}".strip("=")]
            return f"an env file changed: {', '.join(shown[:5])}".removesuffix(": ")
    return None


def _own_rewrite(facts: Facts, applied: Applied, watched: Watched) -> bool:
    """A task that has finished left its watched files as it found them."""
    return (
        applied["task"]
        and _state(facts) in ("exited", "failed", "backoff")
        and watched.content == applied["watch_content"]
        and watched.changed_ns <= facts.finished_ns
    )


def _file_cause(watched: Watched) -> str:
    if not watched.changed:
        return "watched files changed"
    return f"{watched.changed[0]}{' and more' * (len(watched.changed) > 1)} changed"


def differing(before: Mapping[Any, Any], after: Mapping[Any, Any]) -> list[Any]:
    return sorted(key for key in before.keys() | after.keys() if before.get(key, ...) != after.get(key, ...))


def changed_keys(applied: Applied, desired: Desired) -> list[str]:
    """The keys whose change needs a new run, such as `env.PORT`."""

    def keys() -> Iterator[str]:
        before, after = applied["spec"], desired.spec
        for key in differing(before, after):
            if key == "env":
                yield from (f"env.{name}" for name in differing(before[key], after[key]))
            elif key not in (*KEEP_THE_CHILD, "restart_on"):
                yield key
        if applied["base"] != desired.base:
            yield "its file's folder"

    return list(keys())
