"""Turns a path in a spec into the place that it names."""

from __future__ import annotations

import os

from runy.kinds.interface import ApplyError, Order


def absolute_path(order: Order, key: str) -> str:
    """The spec's `key`, from the resource's file or, with `~`, from the snapshot's HOME."""
    text = order.spec.get(key, ".")
    if "\0" in text:
        raise ApplyError(f"{key} holds a NUL, which no path can")
    if text.partition("/")[0] == "~":
        text = (order.environment.get("HOME") or os.path.expanduser("~")) + text[1:]
    return os.path.normpath(os.path.join(order.base, text))
