"""What each of the store's JSON files must hold to be believed. One that doesn't counts as missing.

`records` says the same to type checkers, at a cost in imports that commands can't afford.
"""

from __future__ import annotations

from runy.store.files import has_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.files import Fields


class _Texts:
    def __instancecheck__(self, value: object) -> bool:
        return type(value) is list and {str}.issuperset(map(type, value))


class _RecordsOf:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields

    def __instancecheck__(self, value: object) -> bool:
        return type(value) is list and all(has_fields(item, self._fields) for item in value)


_TEXTS = _Texts()

WORKSPACE: Fields = {
    **dict.fromkeys(("root", "state", "boot", "epoch"), str),
    **dict.fromkeys(("holds", "starts", "switches"), dict),
    "namespaces": _RecordsOf({"name": str, "active": bool, "files": _TEXTS, "resources": int}),
    "diagnostics": _RecordsOf({"file": str, "line": int, "column": int, "message": str}),
    "resources": _TEXTS,
    "format": int,
    "wanted": (str | None, _TEXTS),
}
SNAPSHOT: Fields = {"taken": str, "variables": dict}
RENDER: Fields = {
    "condition": str,
    "waiting_on": _TEXTS,
    "error": str | None,
    "reads": _TEXTS,
    "wanted": bool,
    "due": str | None,
}
SPEC: Fields = {"generation": int, "run": bool, "spec": dict, "task": bool, "cause": str}
APPLIED: Fields = {
    **dict.fromkeys(("id", "epoch", "base", "file", "digest", "cause"), str),
    **dict.fromkeys(("hold", "stopped_on", "watch_stamp", "watch_content"), str | None),
    **dict.fromkeys(("spec", "shown", "env_under", "env_over"), dict),
    **dict.fromkeys(("generation", "resumed"), int),
    "reads": _TEXTS,
    "task": bool,
    "status": dict | None,
}
DETAIL: Fields = {"crashes": int, "check": str | None, "last_exit": str | None, "cause": str}
STATUS: dict[str, Fields] = {
    "process": {
        **dict.fromkeys(("restarts", "successes", "generation"), int),
        **dict.fromkeys(("pid", "exit_code"), int | None),
        **dict.fromkeys(("signal", "error", "started_at"), str | None),
        "state": str,
        "healthy": bool,
    },
    "port": {"value": int, "url": str},
    "folder": {"path": str, "digest": str},
    "worktree": {"path": str, "branch": str | None, "head": str},
    "watcher": {"revision": int, "digest": str, "changed": _TEXTS},
}
