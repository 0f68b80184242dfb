"""The command and environment that a spec stands for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from runy.store.records import Spec

SHELL = "/bin/sh"


def command_of(spec: Spec) -> list[str]:
    return [spec["cmd"], *spec["args"]] if "args" in spec else [SHELL, "-c", spec["cmd"]]


def environment_of(id: str, root: str, folder: str, *layers: Mapping[str, str | None]) -> dict[str, str]:
    """A process's whole environment, from layers of which the later wins."""
    merged: dict[str, str | None] = {}
    for layer in layers:
        merged.update(layer)
    merged.update(PWD=folder, RUNY_ID=id, RUNY_ROOT=root)
    return {name: value for name, value in merged.items() if value is not None}
