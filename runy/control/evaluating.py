"""Evaluates an expression from the command line against the workspace as it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runy import KINDS
from runy.control.choosing import implied_namespace, switches_of
from runy.errors import RunyError, UsageError
from runy.expressions import ExpressionError, Template, Unavailable, parse_expression
from runy.render.links import Finder
from runy.render.model import Catalog, Constants, Published
from runy.render.scope import Scope, World
from runy.store.ids import require_namespace
from runy.store.workspace import Store, is_up

if TYPE_CHECKING:
    from runy.store.records import WorkspaceRecord


class _StoredWorld(World):
    """Statuses straight from the store: enough for most expressions, and no document is loaded for it."""

    def __init__(self, store: Store, record: WorkspaceRecord) -> None:
        ids = dict.fromkeys(record["resources"], "")
        super().__init__(Catalog(Constants({}, {}, {}), {}, ids, {}, {}, switches_of(record), []))
        self._store = store
        self._epoch = record["epoch"]

    def published(self, id: str) -> Published | None:
        files = self._store.resource(id)
        render, applied = files.render(), files.applied()
        if not render or render["due"] or not applied or applied["epoch"] != self._epoch:
            return None
        status = files.live_status() if files.is_process else applied["status"]
        current = status and status.get("generation", applied["generation"]) == applied["generation"]
        return Published(status) if status and current else None


def _reads_only_statuses(template: Template) -> bool:
    paths = (
        reference.path[2:] if reference.path[0] == "ns" else reference.path
        for reference in template.references
    )
    return all(
        len(path) > 2 and path[0] in KINDS and isinstance(path[1], str) and path[2] == "status"
        for path in paths
    )


def _refusal(problem: ExpressionError) -> RunyError:
    return RunyError(f"the expression {problem}" if str(problem).startswith("reads") else str(problem))


class Question:
    def __init__(self, store: Store, text: str, namespace: str | None) -> None:
        self._store = store
        self._namespace = namespace
        self.text = text
        self.reads: list[str] = []
        try:
            self._template = parse_expression(text)
        except ExpressionError as problem:
            raise UsageError(f"{text}: {problem}") from None

    def value(self) -> object:
        try:
            return self._template.render(self._current_scope())
        except Unavailable as gap:
            what = f"{self.text} is null" if gap.null else f"{', '.join(gap.wants)} is not published"
            hint = f"`runy why {gap.wants[0].rpartition('.')[0]}` says why"
            if not is_up(self._store.current()):
                hint = "the workspace is down, and `runy up` starts it"
            raise RunyError(f"{what}; {hint}") from None
        except ExpressionError as problem:
            raise _refusal(problem) from None

    def holds(self) -> bool:
        """False while it reads what is not published."""
        try:
            return self._template.truthy(self._current_scope())
        except Unavailable:
            return False
        except ExpressionError as problem:
            raise _refusal(problem) from None

    def _current_scope(self) -> Scope:
        """For one evaluation. Raises ExpressionError if it names something that doesn't exist."""
        record = self._store.current()
        if record and is_up(record) and _reads_only_statuses(self._template):
            try:
                return self._scope(_StoredWorld(self._store, record))
            except ExpressionError:
                pass  # The documents tell more: it may be disabled, or misspelled.
        from runy.reconcile.reconciler import survey

        return self._scope(survey(self._store).renderer.world)

    def _scope(self, world: World) -> Scope:
        known = world.catalog.namespaces
        namespace = implied_namespace(self._namespace, known)
        if self._namespace:
            require_namespace(self._namespace, known)
        finder = Finder(world, namespace)
        finder.follow(self._template)
        self.reads = list(finder.reads)
        return Scope(world.catalog.constants, namespace, world)
