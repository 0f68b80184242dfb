"""What the names in an expression stand for, and the record of what one render read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from runy import KINDS
from runy.documents.model import MAX_DEPTH
from runy.documents.schema import field_problem
from runy.expressions import Absent, ExpressionError, Lookup, Unavailable, has_expression, parse_template
from runy.render.model import Catalog, Constants, Published, Rendered, Resource
from runy.spelling import did_you_mean
from runy.store.ids import kind_of

ROOTS = (*KINDS, "ns", "env", "vars", "each", "workspace")
RESOURCE_FIELDS = ("status", "spec", "name", "id")
FINISH_FIELDS = ("exit_code", "successes")
"""Naming one of these marks a process as meant to finish."""

_MOST_SUGGESTIONS = 50
_DEEPEST_VARS = MAX_DEPTH // 4


class UnsetVariable(ExpressionError):
    pass


def unknown(word: str, valid: Mapping[str, Any] | tuple[str, ...], prefix: str = "") -> ExpressionError:
    hint = did_you_mean(word, valid, prefix)
    if not hint and valid and len(valid) <= len(ROOTS):
        hint = f"; there are {', '.join(prefix + name for name in valid)}"
    return ExpressionError(f"reads {prefix}{word}, which doesn't exist{hint}")


class World:
    """The resources as expressions see them."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.statuses: dict[str, Published] = {}
        self.rendered: dict[str, Rendered] = {}
        self._suggestions: dict[str, str] = {}

    def replace_catalog(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._suggestions = {}

    def published(self, id: str) -> Published | None:
        return self.statuses.get(id)

    def result(self, id: str) -> Rendered | None:
        return self.rendered.get(id)

    def names(self, namespace: str, kind: str) -> list[str]:
        start = f"{namespace}/{kind}/"
        return [id.removeprefix(start) for id in self.catalog.resources if id.startswith(start)]

    def require(self, id: str, written: str) -> None:
        """Raises unless the resource exists. `written` is its kind as the expression reached it: `port.`."""
        catalog = self.catalog
        namespace, kind, name = id.split("/", 2)
        if id in catalog.resources or id in catalog.dormant:
            return
        if id in catalog.broken:
            raise ExpressionError(f"reads {written}{name}, whose document doesn't load: {catalog.broken[id]}")
        # Each suggestion compares with every name, so a workspace full of mistakes gets only so many.
        if id not in self._suggestions and len(self._suggestions) < _MOST_SUGGESTIONS:
            others = [other.split("/") for other in catalog.resources if other.endswith(f"/{kind}/{name}")]
            elsewhere = f"; did you mean ns.{others[0][0]}.{kind}.{name}?" if others else ""
            near = elsewhere or did_you_mean(name, self.names(namespace, kind), written)
            unsure = (found for (home, _), found in catalog.unsure.items() if home == namespace)
            self._suggestions[id] = near or next((f"; it may be the one at {found}" for found in unsure), "")
        raise ExpressionError(f"reads {written}{name}, which doesn't exist{self._suggestions.get(id, '')}")


class _Object(Lookup):
    def __init__(self, get: Callable[[str], Any], keys: Callable[[], Any]) -> None:
        self._get = get
        self._keys = keys

    def get(self, key: str) -> Any:
        return self._get(key)

    def keys(self) -> list[str]:
        return list(self._keys())


class _Status(_Object):
    nulls_are_data = True


class Scope(Lookup):
    """The roots, for one resource. Without a world, only what is known before anything runs."""

    def __init__(
        self, constants: Constants, namespace: str, world: World | None, resource: Resource | None = None
    ) -> None:
        self._constants = constants
        self._namespace = namespace
        self._world = world
        self._resource = resource
        self._open_vars: list[str] = []
        self._var_values: dict[str, tuple[Any, dict[str, str]]] = {}
        self.secrets: dict[str, str] = {}
        """The variables that were read since this was last reset."""
        self.read: dict[str, None] = {}
        self.specs_read: set[str] = set()
        self.finishers: set[str] = set()

    def keys(self) -> list[str]:
        return list(ROOTS)

    def get(self, key: str) -> Any:
        if key == "env":
            return _Object(self._variable, self._constants.env.keys)
        if key == "vars":
            return self._var("vars", self._constants.vars)
        if key == "workspace":
            return self._fields(self._constants.workspace, "workspace.")
        if key == "each":
            if self._resource is None or self._resource.each is None:
                raise ExpressionError("reads each, but its document has no `each`")
            self.secrets.update(self._resource.secrets)
            return self._fields(self._resource.each, "each.")
        if key not in ROOTS:
            raise unknown(key, ROOTS)
        if self._world is None:
            raise ExpressionError(f"reads {key}, but may read only vars, env, workspace and each here")
        if key == "ns":
            return _Object(partial(self._other_namespace, self._world), self._world.catalog.namespaces.keys)
        return self._kind(self._world, self._namespace, "", key)

    @staticmethod
    def _fields(fields: Mapping[str, Any], prefix: str) -> Lookup:
        def get(key: str) -> Any:
            if key not in fields:
                raise unknown(key, fields, prefix)
            return fields[key]

        return _Object(get, fields.keys)

    def _variable(self, name: str) -> Any:
        value = self._constants.env.get(name)
        if value is None:
            fix = f"set it and run `runy signal workspace restart`, or give a default: env.{name} ?? '…'"
            return Absent(False, UnsetVariable(f"reads env.{name}, which is not set; {fix}"))
        self.secrets[name] = value
        return value

    def _var(self, path: str, value: Any) -> Any:
        """A mapping's values are evaluated only when they are read."""
        if isinstance(value, dict):
            return _Object(partial(self._var_field, path, value), value.keys)
        if isinstance(value, list):
            return [self._var(f"{path}[{index}]", item) for index, item in enumerate(value)]
        if not isinstance(value, str) or not has_expression(value):
            return value
        if path not in self._var_values:
            outer, self.secrets = self.secrets, {}
            try:
                self._var_values[path] = self._evaluate_var(path, value), self.secrets
            finally:
                self.secrets = outer | self.secrets
        result, secrets = self._var_values[path]
        self.secrets.update(secrets)
        return result

    def _var_field(self, path: str, fields: dict[str, Any], key: str) -> Any:
        if key not in fields:
            return Absent(False, unknown(key, fields, f"{path}."))
        return self._var(f"{path}.{key}", fields[key])

    def _evaluate_var(self, path: str, text: str) -> Any:
        if path in self._open_vars:
            cycle = " -> ".join([*self._open_vars[self._open_vars.index(path) :], path])
            raise ExpressionError(f"reads vars that form a cycle: {cycle}")
        if len(self._open_vars) >= _DEEPEST_VARS:
            raise ExpressionError(f"reads {path} through more than {_DEEPEST_VARS} other vars, the limit")
        template = parse_template(text)
        self._open_vars.append(path)
        try:
            return template.render(self)
        except (UnsetVariable, Unavailable) as gap:
            # So that `vars.port ?? 80` works as `env.PORT ?? 80` does.
            if template.whole and (isinstance(gap, UnsetVariable) or gap.null):
                return Absent(isinstance(gap, Unavailable), gap)
            raise
        finally:
            self._open_vars.pop()

    def _other_namespace(self, world: World, namespace: str) -> Lookup:
        if namespace not in world.catalog.namespaces:
            raise unknown(namespace, world.catalog.namespaces, "ns.")
        return _Object(partial(self._kind, world, namespace, f"ns.{namespace}."), lambda: KINDS)

    def _kind(self, world: World, namespace: str, prefix: str, kind: str) -> Lookup:
        if kind not in KINDS:
            raise unknown(kind, KINDS, prefix)

        def resource(name: str) -> Lookup:
            id = f"{namespace}/{kind}/{name}"
            self.read[id] = None
            world.require(id, f"{prefix}{kind}.")
            return _Object(partial(self._part, world, id, f"{prefix}{kind}.{name}"), lambda: RESOURCE_FIELDS)

        def names() -> list[str]:
            self.read[f"{namespace}/{kind}/*"] = None
            return world.names(namespace, kind)

        return _Object(resource, names)

    def _part(self, world: World, id: str, written: str, part: str) -> Any:
        if part == "status":
            published = world.published(id)
            if published is None:
                raise Unavailable(f"{id}.status")
            return _Status(partial(self._status_field, id, written, published), published.status.keys)
        if part == "spec":
            self.specs_read.add(id)
            rendered = world.result(id)
            if rendered is None or rendered.spec is None:
                raise Unavailable(f"{id}.spec")
            return _Object(partial(self._spec_field, id, written, rendered), rendered.spec.keys)
        if part not in RESOURCE_FIELDS:
            raise unknown(part, RESOURCE_FIELDS, f"{written}.")
        return id if part == "id" else id.rpartition("/")[2]

    def _status_field(self, id: str, written: str, published: Published, key: str) -> Any:
        if key not in published.status:
            require_field(id, written, "status", [key])
        if key in FINISH_FIELDS:
            self.finishers.add(id)
        value = published.status.get(key)
        if published.shown and published.shown.get(key) != value:
            self.secrets.update(published.secrets)
        return Absent(True, Unavailable(f"{id}.status", null=True)) if value is None else value

    def _spec_field(self, id: str, written: str, rendered: Rendered, key: str) -> Any:
        assert rendered.spec is not None and rendered.shown is not None
        if key not in rendered.spec:
            require_field(id, written, "spec", [key])
            return Absent(False, ExpressionError(f"reads {written}.spec.{key}, which is not set"))
        if rendered.spec[key] != rendered.shown.get(key):
            self.secrets.update(rendered.secrets)
        return rendered.spec[key]


def require_field(id: str, written: str, part: Any, path: list[str]) -> None:
    if problem := field_problem(kind_of(id), part, path):
        raise ExpressionError(f"reads {written}, which {problem}")
