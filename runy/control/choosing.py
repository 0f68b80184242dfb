"""The resources that a command's ids and `-n` stand for."""

from __future__ import annotations

from runy.errors import UsageError
from runy.store.ids import in_namespace, kind_of, require_namespace, select, select_one

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from runy.store.records import WorkspaceRecord


def choose(record: WorkspaceRecord, patterns: Sequence[str], namespace: str | None) -> list[str]:
    """With no pattern, all of the namespace, or all that there are."""
    if namespace:
        require_namespace(namespace, switches_of(record))
    ids = dict.fromkeys(record["resources"])
    try:
        return select(patterns, ids, namespace) if patterns else in_namespace(ids, namespace)
    except UsageError as unknown:
        raise _with_hint(unknown, record) from None


def choose_one(record: WorkspaceRecord, pattern: str, namespace: str | None) -> str:
    return select_one(pattern, choose(record, [pattern], namespace), namespace)


def choose_process(record: WorkspaceRecord, pattern: str, namespace: str | None) -> str:
    id = choose_one(record, pattern, namespace)
    if kind_of(id) != "process":
        raise UsageError(f"{id} is a {kind_of(id)}; name a process")
    return id


def implied_namespace(given: str | None, active: Mapping[str, bool]) -> str:
    """The one that an expression on the command line is read in."""
    on = [name for name in active if active[name]]
    return given or (on[0] if len(on) == 1 else "default")


def switches_of(record: WorkspaceRecord) -> dict[str, bool]:
    """Whether each namespace is on."""
    return {found["name"]: found["active"] for found in record["namespaces"]}


def _with_hint(unknown: UsageError, record: WorkspaceRecord) -> UsageError:
    """It may be written down all the same, where runy doesn't or can't look."""
    lines = [str(unknown)]
    if "could be" not in lines[0]:
        if off := [name for name, on in switches_of(record).items() if not on]:
            lines.append(f"namespaces that are off: {', '.join(off)}; `runy ns on NAME` turns one on")
        if record["diagnostics"]:
            lines.append("not every document loads; `runy check` says why")
    return UsageError("\n".join(lines))
