"""The JSON that `runy-render` prints and `runy-reconcile -` applies."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from runy.errors import RunyError
from runy.reconcile.sources import Sources, digest_of
from runy.render.links import located
from runy.render.model import Rendered
from runy.render.scope import World

if TYPE_CHECKING:
    from runy.reconcile.reconciler import Reconciler


def _inputs(sources: Sources) -> dict[str, Any]:
    return {"files": sources.loaded.digests, "namespaces": sources.catalog.namespaces}


def _basis(world: World, rendered: Rendered | None) -> str:
    """Stands for the statuses and variables that a render was made from."""
    published = [world.published(id) for id in sorted(rendered.read)] if rendered else []
    return digest_of([[found and found.status for found in published], rendered and rendered.secrets])


def render_output(survey: Reconciler, ids: Iterable[str]) -> dict[str, Any]:
    world, resources, bases = survey.renderer.world, [], {}
    for id in ids:
        record, rendered = survey.ledger.entry(id).render, world.result(id)
        resource = world.catalog.resources.get(id)
        assert record
        namespace, kind, name = id.split("/")
        resources.append(
            {
                "id": id,
                "namespace": namespace,
                "kind": kind,
                "name": name,
                "condition": record["condition"],
                "spec": rendered.spec if rendered and record["condition"] == "Resolved" else None,
                "waiting_on": record["waiting_on"],
                "error": record["error"],
                "source": resource and resource.document.source._asdict(),
            }
        )
        if rendered and (rendered.read or rendered.secrets):
            bases[id] = _basis(world, rendered)
    return {
        "root": survey.store.root,
        "resources": resources,
        "active": list(survey.membership.active),
        "diagnostics": survey.ledger.record["diagnostics"],
        "read": {**_inputs(survey.sources), "inputs": bases},
    }


class PipedRender:
    """A render that came through a pipe. The pass renders too, to know whether this one still holds."""

    def __init__(self, text: bytes, root: str) -> None:
        self._sources: Sources | None = None
        try:
            found = json.loads(text)
            self.active = set(found["active"])
            self._read = dict(found["read"])
            self._bases = dict(self._read.pop("inputs"))
            self._resources = {
                resource["id"]: (resource["condition"], resource["spec"], tuple(resource["waiting_on"]))
                for resource in found["resources"]
            }
            its_root = found["root"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise RunyError(
                "the input is cut short, or is not what runy-render prints; nothing was applied"
            ) from None
        if its_root != root:
            raise RunyError(f"the input is a render of {its_root}, not of {root}; nothing was applied")

    def require_current(self, sources: Sources) -> None:
        if self._read != _inputs(sources):
            outcome = "the rest is left to the next pass" if self._sources else "nothing was applied"
            raise RunyError(f"the files have changed since the input was rendered; {outcome}")
        self._sources = sources

    def withholds(self, id: str) -> bool:
        return id not in self._resources

    def instead_of(self, id: str, own: Rendered, world: World) -> Rendered:
        if own.condition != "Resolved" or id not in self._resources:
            return own
        condition, spec, waiting_on = self._resources[id]
        moved_on = id in self._bases and self._bases[id] != _basis(world, own)
        if condition != "Resolved" or moved_on:
            waiting_on = waiting_on or tuple(f"{other}.status" for other in sorted(own.read))
            return own._replace(condition="Pending", waiting_on=waiting_on)
        if spec == own.spec:
            return own
        resource = world.catalog.resources[id]
        assert self._sources
        if wrong := self._sources.check(resource, spec):
            return Rendered("Error", error=located(resource, *wrong, own.secrets))
        assert own.spec is not None and own.shown is not None
        hidden = {
            key: own.shown[key] for key in own.spec.keys() & spec.keys() if own.shown[key] != own.spec[key]
        }
        return own._replace(spec=spec, shown=spec | hidden)
