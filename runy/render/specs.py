"""Renders one resource: evaluates its expressions, and puts their values in its spec."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from runy.documents.model import KeyPath
from runy.expressions import ExpressionError, Unavailable
from runy.render.links import Links, located
from runy.render.model import Rendered, Resource
from runy.render.scope import Scope, World

SpecCheck = Callable[[Resource, Any], tuple[KeyPath, str] | None]
"""Finds what is wrong with a spec after rendering, and where in its document."""


def fill(written: Any, values: Mapping[KeyPath, Any]) -> Any:
    """A copy with the values at their paths. What holds none of them is shared."""
    if () in values:
        return values[()]
    below: dict[str | int, dict[KeyPath, Any]] = {}
    for path, value in values.items():
        below.setdefault(path[0], {})[path[1:]] = value
    filled = written.copy() if below else written
    for key, inner in below.items():
        filled[key] = fill(written[key], inner)
    return filled


def _without_nulls(value: Any, *, in_env: bool = False) -> Any:
    if isinstance(value, list):
        return [_without_nulls(item, in_env=in_env) for item in value if item is not None]
    if isinstance(value, dict) and not in_env:
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return value


def _finish(written: Any, values: Mapping[KeyPath, Any]) -> Any:
    spec = fill(written, values)
    if not values or not isinstance(spec, dict):
        return spec
    if spec.get("args", ()) is None:
        spec = {**spec, "args": []}  # Without `args`, its unquoted `cmd` would become a shell line.
    return {key: _without_nulls(item, in_env=key == "env") for key, item in spec.items() if item is not None}


def render_resource(
    resource: Resource, links: Links, scope: Scope, world: World, check: SpecCheck
) -> Rendered:
    if links.error:
        return Rendered("Error", error=links.error)
    written = resource.document.body.spec
    values: dict[KeyPath, Any] = {}
    shown: dict[KeyPath, Any] = {}
    secrets: dict[str, str] = {}
    waiting: dict[str, None] = {}
    complete, in_flux = True, False

    def failed(path: KeyPath, problem: object) -> Rendered:
        message = located(resource, path, problem, secrets | scope.secrets)
        return Rendered("Error", error=message, read=frozenset(scope.read))

    for path, (template, statuses) in links.slots.items():
        scope.secrets = {}
        try:
            if path[0] == "spec":
                values[path[1:]] = template.render(scope)
                shown[path[1:]] = template.text if scope.secrets else values[path[1:]]
                secrets.update(scope.secrets)
            elif not template.truthy(scope):
                waiting[template.text] = None
        except ExpressionError as problem:
            return failed(path, problem)
        except Unavailable as gap:
            # Evaluation ends at the first status that is missing, but the user wants to see them all.
            missing = [id for id in statuses if world.published(id) is None and not gap.null]
            scope.read.update(dict.fromkeys(missing))
            waiting.update(dict.fromkeys([*gap.wants, *(f"{id}.status" for id in missing)]))
            if path[0] == "spec":
                complete, in_flux = False, in_flux or not gap.null
    read = frozenset(scope.read)
    if not complete:
        return Rendered("Pending", waiting_on=tuple(waiting), read=read, in_flux=in_flux)
    spec = _finish(written, values)
    if values and (wrong := check(resource, spec)):
        return failed(*wrong)
    masked = _finish(written, shown) if secrets else spec
    masked = masked if isinstance(masked, dict) else dict.fromkeys(spec, masked)
    return Rendered("Pending" if waiting else "Resolved", spec, masked, tuple(waiting), None, secrets, read)
