"""Applies the kinds that have no keeper: at once, or on a thread if they are slow; again, if they fail."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from runy.kinds import kind_named
from runy.kinds.interface import ApplyError, Order, Outcome, Watched
from runy.reconcile.ledger import Entry, Ledger
from runy.reconcile.plan import EDIT_WAITING, differing
from runy.reconcile.sources import Sources, digest_of
from runy.reconcile.visit import Result, Visit, may_change, note_origin
from runy.reconcile.watches import Watches
from runy.render.links import located
from runy.render.model import Published
from runy.render.renderer import Renderer
from runy.render.secrets import hidden_status
from runy.store.ids import kind_of
from runy.store.resource import blank_applied

if TYPE_CHECKING:
    from runy.store.records import Spec

_FIRST_RETRY, _LAST_RETRY = 0.25, 10.0
_JOB_POLL = 0.02


class _Failure(NamedTuple):
    spec: Spec
    message: str
    delay: float
    retry_at: float


class _Job:
    """One call of a kind's `apply`."""

    def __init__(self, order: Order) -> None:
        self.order = order._replace(cancelled=lambda: self.cancelled)
        self.cancelled = False
        self.result: Outcome | str | None = None

    def is_for(self, order: Order) -> bool:
        own, other = ((each.spec, each.files and each.files.stamp) for each in (self.order, order))
        return own == other

    def run(self) -> None:
        try:
            self.result = kind_named(kind_of(self.order.id)).apply(self.order)
        except (ApplyError, OSError) as error:
            self.result = str(error)
        finally:
            self.result = self.result or "hit an internal error"


class Applies:
    def __init__(self, ledger: Ledger, sources: Sources, watches: Watches, renderer: Renderer) -> None:
        self._ledger = ledger
        self._sources = sources
        self._watches = watches
        self._renderer = renderer
        self._verified: set[str] = set()
        self._disturbed: set[str] = set()
        self._failures: dict[str, _Failure] = {}
        self._tries_afresh = False
        self._jobs: dict[str, _Job] = {}
        self._threads: list[threading.Thread] = []
        self._siblings: dict[str, Mapping[str, Spec]] = {}

    def verify(self, ids: Iterable[str]) -> None:
        """Has these applied again in this pass, which changes only what has drifted."""
        self._tries_afresh = True
        doubted = [id for id in ids if id in self._verified or id in self._failures]
        self._verified.difference_update(doubted)
        for id in doubted:
            self._failures.pop(id, None)
        self._renderer.touch(doubted)

    def retry_failures(self) -> None:
        self.verify(list(self._failures))

    def begin_pass(self) -> None:
        self._siblings.clear()

    def visit(self, visit: Visit) -> Result:
        entry, rendered, resource = visit.entry, visit.rendered, visit.resource
        spec = None if rendered.spec is None else self._sources.spelled_out(kind_of(entry.id), rendered.spec)
        base = self._sources.base_of(resource) if resource else ""
        if rendered.condition != "Resolved" or spec is None or resource is None:
            edited = may_change(visit) or (
                spec is not None and entry.applied and _change(entry, spec, base, None)
            )
            return self._result(visit, EDIT_WAITING if edited else None)
        try:
            watch = kind_named(kind_of(entry.id)).watches(spec, base)
            files = self._watches.look(entry.id, watch, content=True)
        except ValueError as problem:
            return self._result(visit, None, str(problem))
        if entry.id in self._jobs and self._jobs[entry.id].order.spec != spec:
            self._disturbed.add(entry.id)
        undone = "an apply of another spec was under way" if entry.id in self._disturbed else None
        change = _change(entry, spec, base, files) or undone
        if change and files and files.debouncing:
            return self._result(visit, "its files are changing")
        if self._ledger.dry:
            if change:
                self._ledger.act("apply", entry.id, change)
            return self._result(visit, change)
        if not change and entry.id in self._verified and entry.id not in self._jobs:
            self._commit(visit, spec, base, files, None)
            return self._result(visit, None)
        return self._attempt(visit, spec, base, files, change)

    def _attempt(
        self, visit: Visit, spec: Spec, base: str, files: Watched | None, change: str | None
    ) -> Result:
        entry, id = visit.entry, visit.entry.id
        failure = self._failures.get(id)
        failure = failure if failure and failure.spec == spec else None
        if failure and time.monotonic() < failure.retry_at:
            self._ledger.look_again(id, failure.retry_at - time.monotonic())
            return self._result(visit, change, failure.message)
        result = self._run(self._order(entry, spec, base, files))
        if result is None:
            self._ledger.busy.add(id)
            self._ledger.look_again(id, _JOB_POLL)
            problem = failure.message if failure else self._earlier_problem(entry, spec)
            result_so_far = self._result(visit, change, problem)
            return result_so_far if problem else result_so_far._replace(due=change and "it is being applied")
        if isinstance(result, str):
            delay = min(2 * failure.delay, _LAST_RETRY) if failure else _FIRST_RETRY
            self._failures[id] = _Failure(spec, result, delay, time.monotonic() + delay)
            if not failure:
                entry.files.write_memo({digest_of(spec): result}, "failure")
            self._verified.discard(id)
            self._ledger.look_again(id, delay)
            return self._result(visit, change, result)
        self._failures.pop(id, None)
        self._verified.add(id)
        self._disturbed.discard(id)
        if result.memo != entry.files.memo():
            entry.files.write_memo(result.memo)
        if not entry.applied or (entry.applied["spec"], entry.applied["status"]) != (spec, result.status):
            self._ledger.act("apply", id, change or "it had drifted")
        self._commit(visit, spec, base, files, result)
        return self._result(visit, None)

    def _earlier_problem(self, entry: Entry, spec: Spec) -> str | None:
        """An Error from another program's apply stands during this one's, unless a user asked for a try."""
        if self._tries_afresh or not (entry.render and entry.render["error"]):
            return None
        key = digest_of(spec)
        return entry.files.memo("failure", {key: str}).get(key)

    def _run(self, order: Order) -> Outcome | str | None:
        """None while a slow one is under way. The result for an older spec or older files is dropped."""
        job = self._jobs.get(order.id)
        if job is None or (job.result and not job.is_for(order)):
            job = self._jobs[order.id] = _Job(order)
            if kind_named(kind_of(order.id)).SLOW:
                thread = threading.Thread(target=job.run)
                self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
                thread.start()
            else:
                job.run()
        if job.result is None or not job.is_for(order):
            return None
        return self._jobs.pop(order.id).result

    def _order(self, entry: Entry, spec: Spec, base: str, files: Watched | None) -> Order:
        store = self._ledger.store
        return Order(
            id=entry.id,
            spec=spec,
            base=base,
            status=entry.applied["status"] if entry.applied else None,
            memo=entry.files.memo(),
            root=store.root,
            home=store.home,
            epoch=self._ledger.record["epoch"],
            environment=self._sources.snapshot["variables"],
            siblings=self._siblings_of(kind_of(entry.id)),
            files=files,
            former_memos=lambda: self._former_memos(entry.files.kind),
        )

    def _former_memos(self, kind: str) -> Iterable[Mapping[str, Any]]:
        store, active = self._ledger.store, self._sources.catalog.resources
        former = (id for id in store.ids_in("memos") if kind_of(id) == kind and id not in active)
        return (store.resource(id).memo() for id in former)

    def _siblings_of(self, kind: str) -> Callable[[], Mapping[str, Spec]]:
        def siblings() -> Mapping[str, Spec]:
            if kind not in self._siblings:
                ids = (id for id in self._sources.catalog.resources if kind_of(id) == kind)
                self._siblings[kind] = {id: spec for id in ids if (spec := self._renderer.preview(id))}
            return self._siblings[kind]

        return siblings

    def _commit(
        self, visit: Visit, spec: Spec, base: str, files: Watched | None, outcome: Outcome | None
    ) -> None:
        entry, before = visit.entry, visit.entry.applied
        applied = (before or blank_applied(entry.id)).copy()
        applied["generation"] += (applied["spec"], applied["base"]) != (spec, base)
        applied.update({"spec": spec, "base": base})
        note_origin(applied, visit, self._ledger.record["epoch"])
        if outcome:
            applied.update({"status": outcome.status, "watch_stamp": files.stamp if files else None})
            self._watches.acted(entry.id)
        if applied != before:
            self._ledger.write_applied(entry, applied)
        rendered = visit.rendered
        assert applied["status"] and rendered.spec is not None
        shown = hidden_status(applied["status"], rendered.spec, applied["shown"], rendered.secrets)
        self._ledger.write_status(entry, shown)

    @staticmethod
    def _result(visit: Visit, due: str | None, problem: str | None = None) -> Result:
        applied, secrets = visit.entry.applied, visit.rendered.secrets
        published = (
            Published(applied["status"], visit.entry.status, secrets)
            if applied and applied["status"] and not due
            else None
        )
        root = visit.entry.files.store.root
        error = located(visit.resource, (), problem, secrets, root) if problem and visit.resource else None
        return Result(published, due if applied else None, error)

    def release(self, entry: Entry) -> None:
        """The resource is about to be voided. After a `down`, what it held has lapsed by itself."""
        applied = entry.applied
        if applied and not self._ledger.dry and not self._ledger.is_void(applied):
            try:
                kind_named(kind_of(entry.id)).release(
                    self._order(entry, applied["spec"], applied["base"], None)
                )
            except (ApplyError, OSError) as error:
                self._ledger.note(f"{entry.id} could not be released: {error}")

    def drop(self, id: str) -> None:
        self._verified.discard(id)
        self._disturbed.discard(id)
        self._failures.pop(id, None)
        if job := self._jobs.pop(id, None):
            job.cancelled = True

    def end_jobs(self) -> None:
        """Returns when no program that an apply started is left."""
        for id in list(self._jobs):
            self.drop(id)
        for thread in self._threads:
            thread.join()


def _change(entry: Entry, spec: Spec, base: str, files: Watched | None) -> str | None:
    applied = entry.applied
    if applied is None:
        return "first apply"
    if (applied["spec"], applied["base"]) != (spec, base):
        return f"spec changed: {', '.join(differing(applied['spec'], spec)) or 'its folder'}"
    return "its files changed" if files and files.stamp != applied["watch_stamp"] else None
