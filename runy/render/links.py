"""What a resource's expressions name, found and checked without any status."""

from __future__ import annotations

from typing import NamedTuple

from runy import KINDS
from runy.documents.model import KeyPath
from runy.documents.placement import strings_with_expressions
from runy.expressions import ExpressionError, Template, Unavailable, parse_template, to_text
from runy.render.model import Resource
from runy.render.scope import FINISH_FIELDS, RESOURCE_FIELDS, ROOTS, Scope, World, require_field, unknown
from runy.render.secrets import Secrets, hidden_message
from runy.store.ids import without_namespace


class Slot(NamedTuple):
    """One string that holds expressions."""

    template: Template
    statuses: tuple[str, ...]
    """The resources whose status it names."""


class Links(NamedTuple):
    slots: dict[KeyPath, Slot]
    reads: tuple[str, ...]
    """Resources that don't exist are among them, so that their arrival is noticed."""
    finishers: frozenset[str]
    variables: tuple[str, ...]
    error: str | None


def located(
    resource: Resource, path: KeyPath, problem: object, secrets: Secrets | None = None, public: str = ""
) -> str:
    """A message that says where, and whose problem it is. Words of `public` are no secrets."""
    text = hidden_message(str(problem), secrets or {}, resource.document.body.text + public)
    short = without_namespace(resource.id)
    joint = " " if text.startswith(("reads ", "is ")) else ": "
    return f"{resource.document.locate(path)}: {short}{joint}{text}"


def _is_shell_line(resource: Resource, path: KeyPath) -> bool:
    body = resource.document.body
    if body.kind != "process" or path[-1] != "cmd":
        return False
    return "args" not in body.spec if len(path) == 2 else path[1] in ("stop", "health")


def link(resource: Resource, world: World) -> Links:
    body = resource.document.body
    finder = Finder(world, resource.document.namespace, resource)
    slots = {}
    error = None
    texts = [*strings_with_expressions(body.spec, ("spec",))]
    texts += [(("needs", index), text) for index, text in enumerate(body.needs)]
    for path, text in texts:
        try:
            template = parse_template(text, shell=_is_shell_line(resource, path))
            slots[path] = Slot(template, finder.follow(template))
        except ExpressionError as problem:
            error = error or located(resource, path, problem, finder.secrets)
    return Links(slots, tuple(finder.reads), frozenset(finder.finishers), tuple(finder.variables), error)


class Finder:
    """Follows a template's references, also through `vars`. Raises ExpressionError at a wrong one."""

    def __init__(self, world: World, namespace: str, resource: Resource | None = None) -> None:
        self._world = world
        self._namespace = namespace
        self._constants = Scope(world.catalog.constants, namespace, None, resource)
        self.reads: dict[str, None] = {}
        self.finishers: set[str] = set()
        self.variables: set[str] = set()

    @property
    def secrets(self) -> Secrets:
        """What computed names were made from."""
        return self._constants.secrets

    def follow(self, template: Template) -> tuple[str, ...]:
        """Returns the resources whose status it names."""
        statuses: dict[str, None] = {}
        templates = {template.text: template}
        queue = [template]
        for current in queue:
            for reference in current.references:
                root, *path = self._known_part(reference.path)
                if root == "vars":
                    for text in self._vars(path):
                        if text not in templates:
                            templates[text] = parse_template(text)
                            queue.append(templates[text])
                elif root in ("each", "workspace"):
                    fields = self._constants.get(root)
                    if path:
                        fields.get(path[0])
                elif root == "env":
                    self.variables.update(path[:1])
                else:
                    self._resource(root, path, statuses)
        return tuple(statuses)

    def _known_part(self, path: tuple[str | Template | None, ...]) -> list[str]:
        """The path as far as its keys are known before anything runs."""
        known = []
        for key in path:
            try:
                value = key.render(self._constants) if isinstance(key, Template) else key
            except (ExpressionError, Unavailable):
                break
            if not isinstance(value, str | int | float):
                break
            known.append(to_text(value))
        return known

    def _vars(self, path: list[str]) -> list[str]:
        value = self._world.catalog.constants.vars
        if path and path[0] not in value:
            raise unknown(path[0], value, "vars.")
        for key in path:
            if not isinstance(value, dict):
                break
            value = value.get(key, {})
        return [text for _, text in strings_with_expressions(value, ())]

    def _resource(self, root: str, path: list[str], statuses: dict[str, None]) -> None:
        namespace, kind, prefix = self._namespace, root, ""
        if root == "ns":
            if path and path[0] not in self._world.catalog.namespaces:
                raise unknown(path[0], self._world.catalog.namespaces, "ns.")
            if len(path) < 2:
                return
            namespace, kind, *path = path
            prefix = f"ns.{namespace}."
        if kind not in KINDS:
            raise unknown(kind, KINDS if prefix else ROOTS, prefix)
        if not path:
            return
        name, *path = path
        id, written = f"{namespace}/{kind}/{name}", f"{prefix}{kind}.{name}"
        self.reads[id] = None
        self._world.require(id, f"{prefix}{kind}.")
        if path and path[0] not in RESOURCE_FIELDS:
            raise unknown(path[0], RESOURCE_FIELDS, f"{written}.")
        if path and path[0] in ("status", "spec"):
            require_field(id, written, path[0], path[1:])
        if path[:1] == ["status"]:
            statuses[id] = None
            if path[1:2] and path[1] in FINISH_FIELDS:
                self.finishers.add(id)
