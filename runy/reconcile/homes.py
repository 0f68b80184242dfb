"""Reads `~/` at the start of a path or a glob as the home folder."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runy.store.records import Spec

_PATHS = ("cwd", "path", "repo")
_GLOBS = ("include", "exclude")


def at_home(path: str, snapshot: Mapping[str, str]) -> str:
    """The snapshot's HOME counts, so that a daemon and a pass from cron agree."""
    if path.partition("/")[0] != "~":
        return path
    return (snapshot.get("HOME") or os.path.expanduser("~")) + path[1:]


def _globs_at_home(globs: Any, snapshot: Mapping[str, str]) -> Any:
    if isinstance(globs, list):
        return [_globs_at_home(glob, snapshot) for glob in globs]
    negation, tilde, rest = globs.partition("~/")
    if negation not in ("", "!") or not tilde:
        return globs
    return negation + re.sub(r"[][*?{}!\\]", r"\\\g<0>", at_home(tilde, snapshot)) + rest


def with_homes(spec: Spec, snapshot: Mapping[str, str]) -> Spec:
    """A copy of any kind's spec, in which text must be text."""
    spec = dict(spec)
    # Without `args`, `cmd` is a shell's line.
    for key in spec.keys() & ((*_PATHS, "cmd") if "args" in spec else _PATHS):
        spec[key] = at_home(spec[key], snapshot)
    for key in spec.keys() & _GLOBS:
        spec[key] = _globs_at_home(spec[key], snapshot)
    if "watch" in spec:
        spec["watch"] = with_homes(spec["watch"], snapshot)
    return spec
