"""What commands ask for: how each request changes what is wanted, and what its sender is told."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from runy.errors import RunyError, UsageError
from runy.phrases import is_not_wanted, waits_for
from runy.reconcile.ledger import Ledger, new_epoch
from runy.reconcile.plan import Wish, differing
from runy.reconcile.sources import Sources, snapshot_of
from runy.render.graph import closure
from runy.store.identity import live_pid
from runy.store.ids import is_glob, kind_of, require_namespace, select
from runy.store.requests import answer
from runy.store.resource import LIVE_STATES
from runy.store.workspace import is_up

if TYPE_CHECKING:
    from runy.store.records import Reply, Request, Start, Wanted

_STARTS_WORKSPACE = ("up", "hold")


class Wishes:
    """The requests of one pass. Call the methods in their order here."""

    def __init__(self, ledger: Ledger, sources: Sources, requests: dict[str, Request]) -> None:
        self._ledger = ledger
        self._sources = sources
        self._requests = requests
        self._replies: dict[str, Reply] = {
            ticket: {
                "error": None,
                "exit_code": 0,
                "notes": [],
                "generations": {},
                "ids": [],
                "following": [],
                "busy": False,
                "stopping": False,
            }
            for ticket in requests
        }
        self._changed_variables: dict[str, list[str]] = {}
        self.signals: dict[str, Wish] = {}

    def any(self, *verbs: str) -> bool:
        return any(request["verb"] in verbs for request in self._requests.values())

    @property
    def want_fresh_look(self) -> bool:
        """Whether a sender counts on the files as they are now, which no notification may have told yet."""
        synced = any(
            request["verb"] == "sync" and request.get("again") for request in self._requests.values()
        )
        return synced or self.any(*_STARTS_WORKSPACE, "reload", "switch")

    def _each(self, *verbs: str) -> Iterable[tuple[Request, Reply]]:
        return [(r, self._replies[ticket]) for ticket, r in self._requests.items() if r["verb"] in verbs]

    def take_endings(self) -> None:
        """`down`, and the end of a `runy run`, be it orderly or not."""
        record = self._ledger.record
        was_up = is_up(record)
        released = {request["sender"] for request, _ in self._each("release")}
        holds = record["holds"]
        record["holds"] = {who: wish for who, wish in holds.items() if who not in released and live_pid(who)}
        if len(holds) != len(record["holds"]):
            self._drop_starts_of([wish for who, wish in holds.items() if who not in record["holds"]])
        if self.any("down"):
            record.update({"wanted": [], "holds": {}})
        if was_up and not is_up(record):
            record.update({"epoch": new_epoch(), "starts": {}})
            self._ledger.note("down")

    def _drop_starts_of(self, ended: list[Wanted]) -> None:
        """A task that an aborted `runy run` was waiting to start must not run later."""
        still = {id for wish in self._ledger.record["holds"].values() if wish != "all" for id in wish}
        for id in {id for wish in ended if wish != "all" for id in wish} - still:
            if self._ledger.record["starts"].get(id) in ("again", "ensure"):
                self._ledger.keep_wish(id, None)

    def take_environment(self) -> None:
        ledger, sources = self._ledger, self._sources
        for ticket, request in self._requests.items():
            starting = request["verb"] in _STARTS_WORKSPACE and (ledger.rebooted or not is_up(ledger.record))
            if starting or request["verb"] == "reload":
                before, sources.snapshot = sources.snapshot, snapshot_of(request["environment"])
                changed = differing(before["variables"], sources.snapshot["variables"])
                self._changed_variables[ticket] = [] if starting else changed
                if starting or is_up(ledger.record):
                    ledger.store.write_snapshot(sources.snapshot)
                ledger.rebooted = False
            elif request["verb"] in _STARTS_WORKSPACE:
                offered = snapshot_of(request["environment"])["variables"]
                self._changed_variables[ticket] = differing(sources.snapshot["variables"], offered)

    def take_switches(self) -> None:
        record, known = self._ledger.record, self._sources.loaded.namespaces
        for request, reply in self._each("switch"):
            names = request["ids"]
            try:
                for name in names:
                    require_namespace(name, known)
            except UsageError as error:
                _refuse(reply, error)
                continue
            others = dict.fromkeys(known, False) if request["switch"] == "use" else record["switches"]
            record["switches"] = others | dict.fromkeys(names, request["switch"] != "off")
            self._ledger.note(f"ns {request['switch']} {' '.join(names)}")

    def take_ids(self, active: Collection[str], reads: Mapping[str, Iterable[str]]) -> set[str]:
        """Returns the resources that were asked something of."""
        concerned: set[str] = set()
        for request, reply in self._each(*_STARTS_WORKSPACE, "restart", "stop"):
            try:
                reply["ids"] = ids = self._select(request, active)
            except RunyError as error:
                _refuse(reply, error)
                continue
            processes = [id for id in ids if kind_of(id) == "process"]
            concerned.update(processes)
            if request["verb"] in _STARTS_WORKSPACE:
                self._want(request, ids, closure(ids, lambda id: reads.get(id, ())) if ids else active)
            else:
                self.signals.update(
                    dict.fromkeys(processes, "stop" if request["verb"] == "stop" else "restart")
                )
                # A glob catches a process's port too, which is no news.
                if not processes or not any(map(is_glob, request["ids"])):
                    others = (id for id in ids if kind_of(id) != "process")
                    reply["notes"] += [f"{id} is a {kind_of(id)}, which ignores signals" for id in others]
        return concerned

    def _select(self, request: Request, active: Collection[str]) -> list[str]:
        patterns, namespace, catalog = request["ids"], request.get("namespace"), self._sources.catalog
        if namespace:
            require_namespace(namespace, catalog.namespaces)
        if not patterns and namespace:
            patterns = [f"{namespace}/*/*"]
        try:
            return select(patterns, active, namespace)
        except UsageError as unknown:
            absent = {**catalog.dormant, **catalog.broken}
            try:
                named = [id for id in select(patterns, {*active, *absent}, namespace) if id not in active]
            except UsageError:
                raise unknown from None
            raise RunyError(f"{named[0]} is not active: {absent[named[0]]}") if named else unknown from None

    def _want(self, request: Request, ids: list[str], with_reads: Iterable[str]) -> None:
        record = self._ledger.record
        if not is_up(record):
            self._ledger.note("up")
        if request["verb"] == "hold":
            record["holds"] = {**record["holds"], request["sender"]: ids or "all"}
            record["wanted"] = record["wanted"] or []
        elif not ids or record["wanted"] == "all":
            record["wanted"] = "all"
        else:
            record["wanted"] = sorted({*(record["wanted"] or ()), *ids})
        starts: dict[str, Start] = {}
        for id in with_reads:
            entry = self._ledger.entries.get(id)
            if entry and entry.status and entry.status.get("state") in ("failed", "backoff"):
                starts[id] = "retry"
        named = [id for id in ids if kind_of(id) == "process"] if request["ids"] else []
        wish: Start = "again" if request.get("again") else "ensure"
        named = [id for id in named if wish == "again" or not self._starts_by_itself(id)]
        record["starts"] = starts | record["starts"] | dict.fromkeys(named, wish)

    def _starts_by_itself(self, id: str) -> bool:
        """Such a process needs no wish, each of which costs a write of the workspace's record."""
        resource, entry = self._sources.catalog.resources.get(id), self._ledger.entries.get(id)
        if resource is None or (entry and entry.applied) or id in self._ledger.record["starts"]:
            return False
        return isinstance(spec := resource.document.body.spec, dict) and "autostart" not in spec

    def reply(self, variables_named: Callable[[], set[str]], *, busy: bool, stopping: bool) -> None:
        ledger = self._ledger
        for ticket, request in self._requests.items():
            reply = self._replies[ticket]
            reply["busy"], reply["stopping"] = busy, stopping
            if request["verb"] in ("restart", "stop"):
                self._report_signals(request, reply)
            else:
                reply["generations"] = ledger.awaited
            changed = [name for name in self._changed_variables.get(ticket, ()) if name != "PWD"]
            if request["verb"] == "reload":
                self._report_environment(changed, reply)
            elif changed and (ignored := sorted(variables_named().intersection(changed))):
                reply["notes"].append(
                    f"the workspace keeps its first environment, not your {', '.join(ignored)}; "
                    "`runy signal workspace restart` takes yours"
                )
            answer(ticket, request, reply)

    def _report_signals(self, request: Request, reply: Reply) -> None:
        for id in reply["ids"]:
            entry = self._ledger.entry(id)
            render, applied = entry.render, entry.applied
            if kind_of(id) != "process" or render is None:
                continue
            blocker = render["error"] or (render["waiting_on"] and f"it {waits_for(render)}")
            if self._ledger.record["starts"].get(id) == "follow":
                reply["following"].append(id)
            elif applied and not self._ledger.is_void(applied):
                reply["generations"][id] = applied["generation"]
                if blocker and request["verb"] == "restart":
                    reply["notes"].append(
                        f"{id} runs its last applied spec, and any edit is still waiting: {blocker}"
                    )
            elif request["verb"] == "restart":
                unwanted = None if render["wanted"] else f"it {is_not_wanted(id)}"
                reasons = "; ".join(filter(None, (blocker or render["due"], unwanted)))
                _refuse(reply, RunyError(f"{id} has not been applied yet: {reasons}"))

    def _report_environment(self, names: list[str], reply: Reply) -> None:
        ledger = self._ledger
        unmoved = [
            entry
            for entry in ledger.entries.values()
            if entry.status and entry.status.get("state") in LIVE_STATES and entry.id not in ledger.awaited
        ]
        if names and unmoved:
            count = "1 running process gets" if len(unmoved) == 1 else f"{len(unmoved)} running processes get"
            reply["notes"].append(
                f"{count} the new environment at the next start; changed: {', '.join(names)}"
            )

    def refuse_all(self, error: RunyError) -> None:
        for ticket, request in self._requests.items():
            _refuse(self._replies[ticket], error)
            answer(ticket, request, self._replies[ticket])


def _refuse(reply: Reply, error: RunyError) -> None:
    reply["error"] = "\n".join(filter(None, (reply["error"], str(error))))
    reply["exit_code"] = error.exit_code
