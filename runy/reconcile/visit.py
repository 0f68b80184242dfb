"""What a pass hands to the code that applies one resource, and what it gets back."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from runy.reconcile.ledger import Entry
from runy.reconcile.plan import Wish
from runy.render.model import Published, Rendered, Resource

if TYPE_CHECKING:
    from runy.store.records import Applied


class Visit(NamedTuple):
    entry: Entry
    rendered: Rendered
    resource: Resource | None
    """None while its document doesn't load."""
    reads: list[str]
    is_finisher: bool
    wish: Wish | None


class Result(NamedTuple):
    published: Published | None = None
    due: str | None = None
    error: str | None = None
    """A problem that only applying showed."""
    wish_granted: bool = False


def may_change(visit: Visit) -> bool:
    """Whether a spec that can't be rendered yet may come out unlike the applied one."""
    rendered, applied = visit.rendered, visit.entry.applied
    if rendered.condition != "Pending" or rendered.spec is not None or not (applied and visit.resource):
        return False
    return rendered.in_flux or applied["digest"] != visit.resource.document.body.digest


def note_origin(applied: Applied, visit: Visit, epoch: str) -> None:
    """Records which document a Resolved spec came from, and what it read."""
    assert visit.resource and visit.rendered.shown is not None
    document = visit.resource.document
    applied.update({"file": document.file, "digest": document.body.digest, "epoch": epoch})
    applied.update({"shown": visit.rendered.shown, "reads": visit.reads})
