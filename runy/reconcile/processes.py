"""Applies a process: gathers the facts, asks the plan, and writes what its keeper reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runy.documents.model import KeyPath, env_files
from runy.folders import folder_of
from runy.kinds.interface import Watch, Watched
from runy.lists import as_list
from runy.reconcile.env_files import EnvFileProblem
from runy.reconcile.keepers import Keepers
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.plan import KEEP_THE_CHILD, Decision, Desired, Facts, applied_after, plan
from runy.reconcile.sources import Sources, digest_of
from runy.reconcile.visit import Result, Visit, may_change, note_origin
from runy.reconcile.watches import Watches
from runy.render.links import located
from runy.render.model import Published, Rendered, Resource
from runy.render.renderer import Renderer
from runy.render.secrets import hidden_cause
from runy.store.resource import blank_applied
from runy.supervise.endpoints import parse_endpoint

if TYPE_CHECKING:
    from runy.store.records import Applied, Spec


class _Unusable(Exception):
    def __init__(self, path: KeyPath, problem: object) -> None:
        self.path = path
        self.problem = str(problem)


def _success_key(desired: Desired, content: str | None) -> str:
    spec = {key: value for key, value in desired.spec.items() if key not in KEEP_THE_CHILD}
    return digest_of([spec, desired.base, desired.env_under, desired.env_over, content])


def _as_desired(applied: Applied) -> Desired:
    return Desired(
        applied["spec"], applied["base"], applied["task"], applied["env_under"], applied["env_over"]
    )


def _caches(desired: Desired) -> bool:
    return desired.task and bool(desired.spec.get("watch", {}).get("cache"))


def _without_secrets(decision: Decision, rendered: Rendered) -> Decision:
    if not rendered.secrets or rendered.spec is None or rendered.shown is None:
        return decision
    sources = rendered.spec, rendered.shown, rendered.secrets
    cause, due = (text and hidden_cause(text, *sources) for text in (decision.cause, decision.due))
    return Decision(decision.verb, cause or "", due)


def _normalized(spec: Spec) -> Spec:
    """One spelling for what can be written in several, so that another spelling restarts nothing."""
    spec["env"] = {name: value for layer in as_list(spec.get("env")) for name, value in layer.items()}
    spec["health"] = as_list(spec.get("health"))
    if spec.get("restart") not in ("always", "on-failure"):
        spec.pop("restart", None)
    return spec


class Processes:
    def __init__(self, ledger: Ledger, sources: Sources, watches: Watches, keepers: Keepers) -> None:
        self._ledger = ledger
        self._sources = sources
        self._watches = watches
        self._keepers = keepers

    def visit(self, visit: Visit) -> Result:
        entry, condition, error = visit.entry, visit.rendered.condition, None
        was_waiting = bool(entry.render and entry.render["condition"] == "Pending")
        self._look_before_vouching(entry, unblocked=was_waiting and condition == "Resolved")
        try:
            desired = self._desired(visit.resource, visit.rendered, is_finisher=visit.is_finisher)
            watched = self._watched(entry, desired)
        except _Unusable as unusable:
            assert visit.resource
            error = located(
                visit.resource, ("spec", *unusable.path), unusable.problem, visit.rendered.secrets
            )
            condition, desired = "Error", None
            watched = self._watched(entry, None)
        self.remember_success(entry, watched)
        facts = Facts(
            condition,
            desired,
            entry.applied,
            entry.status,
            visit.wish,
            watched,
            self._sources.snapshot["variables"],
            may_change(visit),
            was_waiting=was_waiting,
            digest=visit.resource.document.body.digest if visit.resource else None,
            finished_ns=entry.files.status_written_ns() if watched and watched.content else 0,
            cached=bool(desired and watched and self._cached(entry, desired, watched)),
        )
        decision = _without_secrets(plan(facts), visit.rendered)
        announced = decision.verb != "nothing" and self._carry_out(visit, facts, decision)
        believable = self._keepers.see_to(entry, announced=announced)
        published = Published(entry.status) if believable and entry.status and not decision.due else None
        return Result(published, decision.due, error, wish_granted=decision.verb != "nothing")

    def _look_before_vouching(self, entry: Entry, *, unblocked: bool) -> None:
        """Readers are about to act on a task's result, and word of its last changed files may be late."""
        if entry.applied and entry.applied["task"] and entry.status and entry.status["state"] == "exited":
            self._watches.rescan(entry.id, occasion=None if unblocked else entry.status["started_at"])

    def remember_success(self, entry: Entry, watched: Watched | None = None) -> None:
        """Notes what a cached task succeeded with, unless its files changed under it."""
        applied, status = entry.applied, entry.status
        if (
            self._ledger.dry
            or not applied
            or not status
            or applied["hold"]
            or not _caches(_as_desired(applied))
        ):
            return
        if (status["generation"], status["state"]) != (applied["generation"], "exited"):
            return
        watched = watched or self._watched(entry, None)
        if watched and watched.content and watched.content == applied["watch_content"]:
            memo = {"success": _success_key(_as_desired(applied), watched.content)}
            if entry.files.memo() != memo:
                entry.files.write_memo(memo)

    def as_it_would_start(self, entry: Entry, renderer: Renderer) -> Desired | None:
        """Whatever its `needs`. While its spec can't be rendered, that is as it was last applied."""
        rendered, desired = renderer.render(entry.id), None
        if rendered and entry.render and not entry.render["error"]:
            desired = self._desired(self._sources.catalog.resources[entry.id], rendered, is_finisher=False)
        return desired or (_as_desired(entry.applied) if entry.applied else None)

    def _desired(self, resource: Resource | None, rendered: Rendered, *, is_finisher: bool) -> Desired | None:
        if resource is None or rendered.spec is None:
            return None
        spec = _normalized(self._sources.spelled_out("process", rendered.spec))
        base = self._sources.base_of(resource)
        for index, check in enumerate(spec["health"]):
            for kind in check.keys() & {"http", "tcp"}:
                try:
                    parse_endpoint(kind, check[kind])
                except ValueError as problem:
                    raise _Unusable(("health", index, kind), f"its {kind} check {problem}") from None
        plain = "restart" not in spec and not spec.get("health")
        task = spec.get("task", plain and (is_finisher or spec.get("watch", {}).get("cache", False)))
        return Desired(spec, base, task, self._sources.env_under, self._own_env_files(resource, spec, base))

    def _own_env_files(self, resource: Resource, spec: Spec, base: str) -> dict[str, str]:
        files, sources = env_files(spec.get("env_file")), self._sources
        try:
            return sources.env_files.read(
                resource.id, files, folder_of(spec, base), sources.snapshot["variables"], sources.env_under
            )
        except EnvFileProblem as problem:
            where = f"{files[problem.index].path}:{problem.line}: " if problem.line else ""
            raise _Unusable(("env_file", problem.index), f"{where}{problem}") from None

    def _watched(self, entry: Entry, desired: Desired | None) -> Watched | None:
        process = desired or (entry.applied and _as_desired(entry.applied))
        if not process or "watch" not in process.spec:
            return self._watches.look(entry.id, None, content=False)
        try:
            watch = Watch(folder_of(process.spec, process.base), process.spec["watch"])
            return self._watches.look(entry.id, watch, content=process.task)
        except ValueError as problem:
            raise _Unusable(("watch",), problem) from None

    @staticmethod
    def _cached(entry: Entry, desired: Desired, watched: Watched) -> bool:
        return _caches(desired) and entry.files.memo().get("success") == _success_key(
            desired, watched.content
        )

    def _carry_out(self, visit: Visit, facts: Facts, decision: Decision) -> bool:
        """Returns whether it reported an action."""
        entry, before = visit.entry, visit.entry.applied
        applied = applied_after(facts, decision, before or blank_applied(entry.id))
        if facts.condition == "Resolved":
            note_origin(applied, visit, self._ledger.record["epoch"])
            self._watches.acted(entry.id)
        if decision.verb == "skip":
            successes = max(1, (entry.status or {}).get("successes", 0))
            success = {"state": "exited", "exit_code": 0, "successes": successes}
            if not self._keepers.publish(entry, applied["generation"], success):
                decision = Decision("start", "its spec or watched files changed")
                applied["cause"] = decision.cause
        if applied == before:
            return False
        self._write(entry, applied, runs=decision.verb in ("start", "rerun"))
        return self._report(entry.id, decision, before, applied)

    def _write(self, entry: Entry, applied: Applied, *, runs: bool) -> None:
        before = entry.applied
        if not self._ledger.dry:
            if runs and _caches(_as_desired(applied)):
                entry.files.write_memo({})  # The run may spoil what the last success made.
            if before is None or before["spec"].get("journal") != applied["spec"].get("journal"):
                entry.files.write_memo(applied["spec"].get("journal", {}), "journal")
        self._ledger.write_applied(entry, applied)
        self._keepers.wake(entry)

    def _report(self, id: str, decision: Decision, before: Applied | None, applied: Applied) -> bool:
        verb: str = decision.verb
        cause = decision.cause
        if verb in ("start", "rerun"):
            verb = "restart" if before and not before["hold"] else "start"
        elif verb in ("update", "resume"):
            assert before
            keys = [key for key in KEEP_THE_CHILD if before["spec"].get(key) != applied["spec"].get(key)]
            if not keys:
                return False
            verb, cause = "update", f"spec changed: {', '.join(keys)}"
        self._ledger.act("apply" if verb == "idle" else verb, id, cause)
        return True
