"""Documents to resources: `each`, `enabled`, names, duplicates, and which namespaces are on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from runy.documents.model import MAX_RESOURCES, Diagnostic, Document, KeyPath, Loaded, name_problem
from runy.documents.placement import strings_with_expressions
from runy.expressions import ExpressionError, has_expression, parse_template, to_text
from runy.render.model import Catalog, Constants, Resource
from runy.render.scope import Scope
from runy.render.secrets import hidden_message
from runy.render.specs import fill


class _Refused(Exception):
    def __init__(self, path: KeyPath, message: str) -> None:
        self.path = path
        self.message = message


def build_catalog(loaded: Loaded, constants: Constants, switches: Mapping[str, bool]) -> Catalog:
    """`switches` are the user's `ns on` and `ns off`, which override the workspace file."""
    on = {name: switches.get(name, namespace.active) for name, namespace in loaded.namespaces.items()}
    diagnostics = [
        diagnostic for namespace, diagnostic in loaded.diagnostics if on.get(namespace or "", True)
    ]
    catalog = Catalog(constants, {}, {}, {}, {}, on, diagnostics)
    for broken in loaded.broken:
        if on.get(broken.namespace):
            if broken.kind and broken.name:
                catalog.broken.setdefault(
                    f"{broken.namespace}/{broken.kind}/{broken.name}", str(broken.diagnostic)
                )
            else:
                catalog.unsure.setdefault((broken.namespace, broken.file), str(broken.diagnostic))
    for document in loaded.documents:
        try:
            _add(catalog, document)
        except _Refused as refusal:
            if on[document.namespace]:
                diagnostics.append(Diagnostic(*document.locate(refusal.path), refusal.message))
                catalog.unsure.setdefault((document.namespace, document.file), str(diagnostics[-1]))
    for id in catalog.broken.keys() & catalog.resources.keys():
        del catalog.broken[id]
    diagnostics.sort()
    return catalog


def _add(catalog: Catalog, document: Document) -> None:
    body, namespace = document.body, document.namespace
    if body.each is None and body.enabled is True and not has_expression(body.name):
        made = [(Resource(f"{namespace}/{body.kind}/{body.name}", body.name, document), True)]
    else:
        made = list(_expand(document, catalog.constants, MAX_RESOURCES - _size(catalog)))
    if _size(catalog) + len(made) > MAX_RESOURCES:
        raise _too_many(())
    repeated = None
    for resource, enabled in made:
        if not catalog.namespaces[namespace]:
            catalog.dormant[resource.id] = f"its namespace is off; `runy ns on {namespace}` turns it on"
        elif not enabled:
            catalog.dormant[resource.id] = "its `enabled` is false"
        elif catalog.resources.setdefault(resource.id, resource) is not resource:
            repeated = repeated or catalog.resources[resource.id]
    if repeated:
        first = repeated.document
        message = f"{repeated.id} is already defined at {first.source}; rename one of them"
        if first is document:
            message = f"`each` makes {repeated.id} twice; put ${{ each.key }} in the name"
        catalog.diagnostics.append(Diagnostic(*document.source, message))


def _size(catalog: Catalog) -> int:
    return len(catalog.resources) + len(catalog.dormant)


def _too_many(path: KeyPath) -> _Refused:
    return _Refused(path, f"this makes more than {MAX_RESOURCES:,} resources, the limit of a workspace")


def _expand(document: Document, constants: Constants, room: int) -> Iterator[tuple[Resource, bool]]:
    body = document.body
    scope = Scope(constants, document.namespace, None)
    path: KeyPath = ("each",)
    try:
        values = {
            place: parse_template(text).render(scope)
            for place, text in strings_with_expressions(body.each, ())
        }
        secrets = scope.secrets
        for each in [None] if body.each is None else _items(fill(body.each, values), room):
            unnamed = Resource("", "", document, each, secrets)
            scope = Scope(constants, document.namespace, None, unnamed)
            path = ("enabled",)
            enabled = (
                parse_template(body.enabled).truthy(scope) if isinstance(body.enabled, str) else body.enabled
            )
            path = ("name",)
            name = parse_template(body.name).render(scope)
            if not isinstance(name, str | int | float):
                raise ExpressionError("must be text")
            name = to_text(name)
            if problem := name_problem(name):
                raise ExpressionError(f"is not valid: {problem}")
            yield unnamed._replace(id=f"{document.namespace}/{body.kind}/{name}", name=name), enabled
    except ExpressionError as problem:
        raise _Refused(path, hidden_message(f"`{path[0]}` {problem}", scope.secrets, body.text)) from None


def _items(each: Any, room: int) -> list[dict[str, Any]]:
    counted = type(each) is int and each >= 0
    if not counted and not isinstance(each, list | dict):
        hint = "; Number(…) makes a count of text" if isinstance(each, str) else ""
        raise ExpressionError(f"must be a count, a list or a mapping{hint}")
    if (each if counted else len(each)) > room:
        raise _too_many(("each",))
    pairs = each.items() if isinstance(each, dict) else enumerate(range(each) if counted else each)
    return [{"index": index, "key": key, "value": value} for index, (key, value) in enumerate(pairs)]
