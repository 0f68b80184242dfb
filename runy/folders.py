"""Where a spec's relative paths start."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def folder_of(spec: Mapping[str, Any], base: str, key: str = "cwd") -> str:
    """The folder that the spec names. `base` is that of the resource's file."""
    return os.path.normpath(os.path.join(base, spec.get(key, "")))
