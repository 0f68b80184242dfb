"""A watcher publishes what has happened to the files that it matches."""

from collections.abc import Mapping
from typing import Any

from runy.folders import folder_of
from runy.kinds.interface import Order, Outcome, Watch
from runy.store.files import has_fields

SLOW = False

_MEMO = {"stamp": str, "revision": int, "changed": list}


def apply(order: Order) -> Outcome:
    """The revision goes on across `down`, so that an equal revision always means equal files."""
    assert order.files
    memo = dict(order.memo) if has_fields(order.memo, _MEMO) else {}
    if memo.get("stamp") != order.files.stamp:
        first = "revision" not in memo
        changed = [] if first else list(order.files.changed)
        memo = {"stamp": order.files.stamp, "revision": memo.get("revision", -1) + 1, "changed": changed}
    return Outcome(
        {"revision": memo["revision"], "digest": order.files.content, "changed": memo["changed"]}, memo
    )


def watches(spec: Mapping[str, Any], base: str) -> Watch | None:
    return Watch(folder_of(spec, base), spec)


def release(order: Order) -> None:
    """It holds nothing."""
