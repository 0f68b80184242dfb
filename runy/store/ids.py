"""What the ids that people type stand for: `default/process/web`, `process/web`, `web`, `worker-*`."""

from __future__ import annotations

from runy.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable


def namespace_in(id: str) -> str:
    return id.partition("/")[0]


def without_namespace(id: str) -> str:
    return id.partition("/")[2]


def kind_of(id: str) -> str:
    return id.split("/", 2)[1]


def select(patterns: Iterable[str], ids: Collection[str], namespace: str | None = None) -> list[str]:
    """The ids that the patterns name, each once. A pattern that names none is an error."""
    found: dict[str, None] = {}
    for pattern in patterns:
        found.update(dict.fromkeys([pattern] if pattern in ids else _named(pattern, ids, namespace)))
    return list(found)


def select_one(pattern: str, ids: Collection[str], namespace: str | None = None) -> str:
    found = select([pattern], ids, namespace)
    if len(found) > 1:
        raise _ambiguous(pattern, found)
    return found[0]


def require_namespace(name: str, known: Collection[str]) -> None:
    if name not in known:
        from runy.spelling import did_you_mean

        hint = did_you_mean(name, known) or (f"; there are {', '.join(known)}" if known else "")
        raise UsageError(f"there is no namespace {name}{hint}")


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def in_namespace(ids: Iterable[str], namespace: str | None) -> list[str]:
    return [id for id in ids if namespace is None or id.startswith(f"{namespace}/")]


def _named(pattern: str, ids: Collection[str], namespace: str | None) -> list[str]:
    depth = pattern.count("/")
    near = ids if depth > 1 or namespace is None else in_namespace(ids, namespace)
    if is_glob(pattern):
        from fnmatch import fnmatchcase

        found = [id for id in near if fnmatchcase(_tail(id, depth), pattern)]
        found = found or [id for id in ids if depth and fnmatchcase(id, pattern)]
        if not found:
            raise UsageError(f"no resource matches {pattern}; `runy ps` lists them")
        return found
    found = [id for id in near if id.endswith(f"/{pattern}")]
    found = [id for id in found if kind_of(id) == "process"] or found
    if len(found) > 1:
        raise _ambiguous(pattern, found)
    if not found:
        from runy.spelling import did_you_mean

        hint = did_you_mean(pattern, {_tail(id, depth) for id in near}) or "; `runy ps` lists them"
        where = f" in namespace {namespace}" if near is not ids else ""
        raise UsageError(f"there is no resource {pattern}{where}{hint}")
    return found


def _tail(id: str, slashes: int) -> str:
    return "/".join(id.split("/")[-slashes - 1 :])


def _ambiguous(pattern: str, found: list[str]) -> UsageError:
    return UsageError(f"{pattern} could be {' or '.join(found[:5])}; name one of them")
