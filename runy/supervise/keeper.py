"""The keeper: turns what happens into events for the lifecycle table, and carries out its effects."""

from __future__ import annotations

import os
import signal
import time
from functools import partial

from runy.store.clock import stamp
from runy.store.journal import MAX_BYTES, JournalWriter
from runy.supervise import lifecycle
from runy.supervise.attachments import Attachments
from runy.supervise.background import Sleeper
from runy.supervise.due import order_for
from runy.supervise.health import NEVER
from runy.supervise.lifecycle import Effect, Event, Phase
from runy.supervise.publisher import Publisher
from runy.supervise.run import Run, signal_name, stop_timeout
from runy.supervise.tenure import Tenure, is_runys_own
from runy.supervise.terminal import Pipes, Terminal
from runy.supervise.tree import Tree, send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import Applied, Spec
    from runy.store.resource import ResourceFiles
    from runy.supervise.terminal import Stream

_SWEEP_SECONDS = 60.0
_GLANCE_SECONDS = {False: 5.0, True: 15.0}
"""How often it checks only its locks, by whether a daemon runs, which would tell it of a deleted `.runy/`."""
_LEFTOVER_GRACE = 1.0
"""How long what a child left behind at its own exit has before KILL: a restart is waiting."""
_REPUBLISH_SECONDS = 1.0
_RECHECK_SECONDS = 0.02
_DAEMON_POLL_SECONDS = 0.25
_NO_NEWS_OF_FILES = frozenset((0, signal.SIGCHLD))
"""What wakes a keeper on behalf of its own checks and children."""


class Keeper:
    def __init__(self, files: ResourceFiles, tenure: Tenure) -> None:
        self._files = files
        self._tenure = tenure
        self._sleeper = Sleeper(signal.SIGURG, signal.SIGCHLD, signal.SIGHUP)
        self._tree = Tree(tenure.token, partial(is_runys_own, files.store.root))
        self._journal = JournalWriter(files.journal)
        self._attachments = Attachments(self._sleeper)
        self._streams: dict[bool, Stream] = {}
        self._snapshot: dict[str, str] = {}
        self._applied: Applied | None = None
        self._run: Run | None = None
        self._run_is_news = False
        self._exit_is_news = False
        self._phase = Phase.IDLE
        self._timer = NEVER
        self._crashes = 0
        self._next_sweep = time.monotonic() + _SWEEP_SECONDS
        self._next_glance = time.monotonic() + _GLANCE_SECONDS[False]
        self._restarted: str | None = None

    def serve(self) -> None:
        """Returns when the process has finished for good."""
        self._tenure.begin()
        try:
            self._take_over()
            self._loop()
        except Exception:
            # Without a daemon, no successor may ever come.
            self._tenure.end_noted_runs(self._applied["spec"] if self._applied else {})
            raise

    def _loop(self) -> None:
        while True:
            self._advance()
            published = self._publish()
            if self._phase in lifecycle.FINAL and (published or self._evicted()) and self._leave():
                return
            if not published:
                self._next_sweep = time.monotonic() + _REPUBLISH_SECONDS
            self._sleep()

    def _take_over(self) -> None:
        applied = self._files.applied()
        spec = applied["spec"] if applied else {}
        ended = self._tenure.clear_up(spec)
        if ended is not None:
            self._restarted = "its keeper was killed"
            self._limit_journal(spec)
            self._journal.note(f"the last keeper was killed; ended {ended} processes that it left")
        self._publisher = Publisher(self._files)
        state = self._publisher.status["state"]
        self._phase = Phase(state) if state in lifecycle.FINAL else Phase.STOPPED
        self._applied, self._timer = None, NEVER
        self._look()

    def _limit_journal(self, spec: Spec) -> None:
        self._journal.limit(spec.get("journal", {}).get("max_bytes", MAX_BYTES))

    def _evicted(self) -> bool:
        return self._sleeper.leaving or not self._tenure.in_place()

    def _look(self) -> None:
        """Reads what the process should be doing."""
        if self._evicted():
            self._handle(Event.STOP)
            return
        applied, before = self._files.applied(), self._applied
        if applied is None or applied == before:
            return
        self._applied = applied
        self._limit_journal(applied["spec"])
        if self._run and self._run.applied["generation"] == applied["generation"]:
            self._run.applied = applied
        event = order_for(before, applied, self._phase, self._publisher.status)
        if event in (Event.START, Event.RESUME):
            self._crashes = 0
        if event is Event.START and before:
            self._restarted = None
        if event:
            self._handle(event)

    def _handle(self, event: Event) -> None:
        before = self._phase
        self._phase, effects = lifecycle.step(before, event)
        if self._phase is Phase.STOPPED and before in (Phase.STOPPING, Phase.BACKOFF):
            self._journal.note("stopped")
        for effect in effects:
            _EFFECTS[effect](self)

    def _advance(self) -> None:
        """Feeds the table whatever has become true, until nothing more has."""
        while run := self._run:
            run.follow_daemon()
            now = time.monotonic()
            if run.code is not None and self._exit_is_news:
                self._exit_is_news = False
                self._drain(run.stream)
                self._handle(self._verdict(run, run.code))
            elif run.code is not None and self._phase in lifecycle.ENDING and self._tree.empty():
                self._timer = NEVER
                self._drain(run.stream)
                self._publisher.detail.pop("obstacle", None)
                self._handle(Event.CLEARED)
            elif self._timer <= now:
                self._timer = NEVER
                self._handle(Event.TIMER)
            elif self._phase is not Phase.RUNNING:
                return
            else:
                run.health.tick(now)
                if now - run.began >= lifecycle.STABLE_AFTER:
                    self._crashes = 0
                if not run.health.wants_restart:
                    return
                self._restarted = f"it turned unhealthy ({run.health.summary()})"
                self._handle(Event.START)

    def _verdict(self, run: Run, code: int) -> Event:
        spec = run.applied["spec"]
        stable = time.monotonic() - run.began >= lifecycle.STABLE_AFTER
        self._crashes = 0 if run.asked else 1 if stable else self._crashes + 1
        self._publisher.status["signal"] = signal_name(-code) if code < 0 else None
        policy = lifecycle.restart_policy(spec.get("restart"))
        return lifecycle.verdict(policy, code, self._crashes, spec.get("max_restarts"))

    def _spawn(self) -> None:
        applied, status = self._applied, self._publisher.status
        assert applied
        self._timer = NEVER
        snapshot = self._files.store.snapshot()
        self._snapshot = snapshot["variables"] if snapshot else self._snapshot
        stream = self._stream(applied["spec"].get("tty", True))
        run = self._run = Run(applied, self._tree, stream, self._sleeper.poke)
        run.start(self._files.store.root, self._snapshot)
        self._run_is_news = self._exit_is_news = True
        cause = self._publisher.detail["cause"] = self._restarted or applied["cause"]
        if run.pid:
            self._tenure.record_child(run.pid)
            self._journal.note(f"started, pid {run.pid}: {cause}")
        restarts = status["restarts"] + (status["started_at"] is not None)
        status.update(restarts=restarts, started_at=stamp(), generation=applied["generation"])
        status.update(exit_code=None, signal=None, error=None)

    def _ask(self) -> None:
        assert self._run and self._applied
        cause = "its keeper is leaving" if self._evicted() else self._applied["cause"]
        self._run.ask_to_end()
        self._journal.note(f"stopping: {(self._run.health.wants_restart and self._restarted) or cause}")
        self._timer = time.monotonic() + stop_timeout(self._run.applied["spec"])

    def _record(self) -> None:
        run, status = self._run, self._publisher.status
        assert run and run.code is not None
        status.update(exit_code=run.code if run.code >= 0 else 128 - run.code, error=run.error)
        status["successes"] += run.code == 0
        ending = f"was killed by {status['signal']}" if run.code < 0 else f"exited with code {run.code}"
        spec = run.applied["spec"]
        if self._phase is Phase.FAILING and lifecycle.restart_policy(spec.get("restart")) != "never":
            status["error"] = run.error or f"gave up after {spec['max_restarts']} restarts in a row"
        self._publisher.detail["last_exit"] = ending
        self._restarted = f"it {ending}"
        self._journal.note(f"{ending}: {status['error']}" if status["error"] else ending)
        self._timer = time.monotonic() + min(_LEFTOVER_GRACE, stop_timeout(spec))
        self._refresh()
        self._publisher.announce()

    def _sweep(self) -> None:
        assert self._run
        self._run.sweep()

    def _kill(self) -> None:
        run, detail = self._run, self._publisher.detail
        assert run
        if run.killed_at is None:
            self._journal.note("not gone in time; sending KILL")
        if (obstacle := run.kill()) and obstacle != detail.get("obstacle"):
            detail["obstacle"] = obstacle
            self._journal.note(obstacle)
        self._timer = time.monotonic() + 5 * _RECHECK_SECONDS

    def _delay(self) -> None:
        delay = lifecycle.backoff(self._crashes)
        self._timer = time.monotonic() + delay
        if delay:
            self._journal.note(f"restarting in {delay:g}s")

    def _stream(self, tty: bool) -> Stream:
        if tty not in self._streams:
            try:
                stream = self._streams[tty] = Terminal() if tty else Pipes()
            except OSError as error:
                if not tty:
                    raise
                self._journal.note(f"can't open a terminal, so it gets pipes: {error.strerror}")
                return self._stream(False)
            self._sleeper.add(stream.output, lambda: self._relay(stream))
        return self._streams[tty]

    def _relay(self, stream: Stream) -> bool:
        chunk = stream.read()
        if chunk:
            self._journal.output(chunk)
            self._attachments.show(chunk)
            if self._run:
                self._run.health.see(chunk)
        return bool(chunk)

    def _drain(self, stream: Stream) -> None:
        """Bounded, since what the child left behind may still be writing."""
        for _ in range(16):
            if not self._relay(stream):
                return

    def _refresh(self) -> None:
        """Brings the status in line with the phase."""
        run, applied, status = self._run, self._applied, self._publisher.status
        running = run is not None and self._phase is Phase.RUNNING
        healthy = bool(run and running and run.health.passing and not run.applied["task"])
        check = run.health.summary() if run else None
        if check and running and healthy != status["healthy"] and not self._run_is_news:
            self._journal.note("healthy" if healthy else f"unhealthy: {check}")
        status.update(state=lifecycle.published_state(self._phase), healthy=healthy, pid=run and run.pid)
        if applied and self._phase is Phase.STOPPED:
            status.update(generation=applied["generation"], exit_code=None, error=None)
        self._publisher.detail["check"] = check
        self._publisher.detail["crashes"] = self._crashes

    def _publish(self) -> bool:
        self._refresh()
        if self._run and self._run_is_news:
            self._run_is_news = False
            self._attachments.offer(self._run.stream.input, self._files.store.root, os.getpid())
            self._tenure.advertise()
        # A new `.runy/` in the same place belongs to a successor.
        return self._tenure.in_place() and self._publisher.publish()

    def _deadline(self) -> float:
        """When there is something to do, even if nothing happens."""
        run, until = self._run, min(self._timer, self._next_sweep)
        if run and self._phase is Phase.RUNNING:
            poll = time.monotonic() + _DAEMON_POLL_SECONDS if run.needs_polling else NEVER
            return min(until, run.health.due, poll)
        if self._phase in lifecycle.ENDING and not self._tree.exact:
            return min(until, time.monotonic() + _RECHECK_SECONDS)
        return until

    def _sleep(self) -> None:
        """Relays output, which changes nothing else, until a signal or the deadline."""
        deadline, signals = self._deadline(), b""
        while not signals:
            signals = self._sleeper.sleep(min(deadline, self._next_glance) - time.monotonic())
            if (now := time.monotonic()) >= self._next_glance:
                self._next_glance = now + _GLANCE_SECONDS[bool(self._files.store.daemon())]
                if self._tenure.repair() or not self._tenure.in_place():
                    deadline = self._next_sweep = now
            if now >= deadline:
                break
        self._tree.reap(self._resume_group)
        sweep_is_due = time.monotonic() >= self._next_sweep
        if sweep_is_due or not _NO_NEWS_OF_FILES.issuperset(signals) or not self._tenure.in_place():
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            self._next_glance = min(self._next_glance, time.monotonic() + _GLANCE_SECONDS[False])
            self._look()
            self._journal.repair()
            self._publisher.doubt()

    def _resume_group(self, group: int) -> None:
        """It used the terminal without having it, or got a Ctrl-Z that no shell will undo."""
        if self._run:
            self._run.stream.hand_to(group)
        send(-group, signal.SIGCONT)

    def _leave(self) -> bool:
        """Unlocks, and then looks once more: a pass may have counted on this keeper a moment ago."""
        evicted = self._evicted()
        self._attachments.close()
        self._tenure.end()
        if evicted or self._files.applied() in (self._applied, None) or not self._tenure.resume():
            return True
        self._run, self._restarted, self._crashes = None, None, 0
        self._take_over()
        return False


_EFFECTS = {
    Effect.SPAWN: Keeper._spawn,
    Effect.ASK: Keeper._ask,
    Effect.RECORD: Keeper._record,
    Effect.SWEEP: Keeper._sweep,
    Effect.KILL: Keeper._kill,
    Effect.DELAY: Keeper._delay,
}
