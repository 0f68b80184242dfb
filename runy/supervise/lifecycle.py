"""A process's life as a pure table: `(phase, event) -> (phase, effects)`, and the restart policy."""

from enum import StrEnum, auto


class Phase(StrEnum):
    IDLE = auto()
    RUNNING = auto()
    RESTARTING = auto()
    """The tree is being ended, and a new run follows."""
    STOPPING = auto()
    """The tree is being ended on request."""
    EXITING = auto()
    """The child exited 0, and what it left is being ended."""
    FAILING = auto()
    RETRYING = auto()
    BACKOFF = auto()
    STOPPED = auto()
    EXITED = auto()
    FAILED = auto()


class Event(StrEnum):
    START = auto()
    """A new generation should run, or a health check asks for a restart."""
    STOP = auto()
    SUCCEEDED = auto()
    """The child exited 0, and the policy wants no restart."""
    CRASHED = auto()
    RETRY = auto()
    """The child ended, and the policy wants a restart."""
    CLEARED = auto()
    """No process of the tree is left."""
    TIMER = auto()
    RESUME = auto()
    """There is reason to think that a restart would now work."""


class Effect(StrEnum):
    SPAWN = auto()
    ASK = auto()
    """Send the stop signal, or run the stop command, and set the timer."""
    SWEEP = auto()
    """Ask what the child left behind to end."""
    RECORD = auto()
    """Take the child's exit as the run's own result."""
    KILL = auto()
    DELAY = auto()


Step = tuple[Phase, tuple[Effect, ...]]
_EXITS = (Event.SUCCEEDED, Event.CRASHED, Event.RETRY)
_SPAWN: Step = (Phase.RUNNING, (Effect.SPAWN,))


def _ending(phase: Phase, cleared: Step, stop: Phase) -> dict[Event, Step]:
    """While the tree is being ended, a request only changes what follows."""
    return {
        Event.START: (Phase.RESTARTING, ()),
        Event.STOP: (stop, ()),
        Event.CLEARED: cleared,
        Event.TIMER: (phase, (Effect.KILL,)),
        **dict.fromkeys(_EXITS, (phase, (Effect.SWEEP,))),
    }


# A pair that is left out changes nothing.
TABLE: dict[Phase, dict[Event, Step]] = {
    Phase.IDLE: {Event.START: _SPAWN, Event.STOP: (Phase.STOPPED, ())},
    Phase.RUNNING: {
        Event.START: (Phase.RESTARTING, (Effect.ASK,)),
        Event.STOP: (Phase.STOPPING, (Effect.ASK,)),
        Event.SUCCEEDED: (Phase.EXITING, (Effect.RECORD, Effect.SWEEP)),
        Event.CRASHED: (Phase.FAILING, (Effect.RECORD, Effect.SWEEP)),
        Event.RETRY: (Phase.RETRYING, (Effect.RECORD, Effect.SWEEP)),
    },
    Phase.RESTARTING: _ending(Phase.RESTARTING, _SPAWN, stop=Phase.STOPPING),
    Phase.STOPPING: _ending(Phase.STOPPING, (Phase.STOPPED, ()), stop=Phase.STOPPING),
    Phase.EXITING: _ending(Phase.EXITING, (Phase.EXITED, ()), stop=Phase.EXITING),
    Phase.FAILING: _ending(Phase.FAILING, (Phase.FAILED, ()), stop=Phase.FAILING),
    Phase.RETRYING: _ending(Phase.RETRYING, (Phase.BACKOFF, (Effect.DELAY,)), stop=Phase.STOPPING),
    Phase.BACKOFF: {
        Event.START: _SPAWN,
        Event.TIMER: _SPAWN,
        Event.RESUME: _SPAWN,
        Event.STOP: (Phase.STOPPED, ()),
    },
    Phase.STOPPED: {Event.START: _SPAWN},
    Phase.EXITED: {Event.START: _SPAWN},
    Phase.FAILED: {Event.START: _SPAWN},
}

FINAL = frozenset((Phase.IDLE, Phase.STOPPED, Phase.EXITED, Phase.FAILED))
"""The phases in which a keeper has nothing left to do."""

ENDING = frozenset(phase for phase, steps in TABLE.items() if Event.CLEARED in steps)
"""The phases that last until no process of the tree is left."""

_PUBLISHED = {
    Phase.RESTARTING: "stopping",
    Phase.EXITING: "exited",
    Phase.FAILING: "failed",
    Phase.RETRYING: "backoff",
}

STABLE_AFTER = 10.0
"""Seconds of running that end a run of crashes."""


def step(phase: Phase, event: Event) -> Step:
    return TABLE[phase].get(event, (phase, ()))


def published_state(phase: Phase) -> str:
    return _PUBLISHED.get(phase, phase.value)


def restart_policy(written: object) -> str:
    return written if written in ("always", "on-failure") else "never"


def verdict(policy: str, exit_code: int, crashes: int, max_restarts: int | None) -> Event:
    """What a child's own exit means, when it is the `crashes`-th in a row."""
    wanted = policy == "always" or (policy == "on-failure" and exit_code != 0)
    if wanted and (max_restarts is None or crashes <= max_restarts):
        return Event.RETRY
    return Event.CRASHED if exit_code else Event.SUCCEEDED


def backoff(crashes: int) -> float:
    """Seconds before the restart that follows the `crashes`-th exit in a row."""
    return 0.0 if crashes <= 1 else min(30.0, 0.1 * 2.0 ** min(crashes - 2, 16))
