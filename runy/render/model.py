"""The values that rendering takes and gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from runy.documents.model import Diagnostic, Document
from runy.render.secrets import Secrets

if TYPE_CHECKING:
    from runy.store.records import Condition, Spec, Status


class Constants(NamedTuple):
    """What expressions read that is no resource."""

    vars: dict[str, Any]
    env: Mapping[str, str]
    workspace: dict[str, str]


class Resource(NamedTuple):
    id: str
    name: str
    document: Document
    each: dict[str, Any] | None = None
    secrets: Secrets = {}
    """What `each` was made from."""


class Catalog(NamedTuple):
    """The resources that the files, the namespaces that are on, and the environment add up to."""

    constants: Constants
    resources: dict[str, Resource]
    """The active ones."""
    dormant: dict[str, str]
    """Those that exist but aren't active, each with the reason."""
    broken: dict[str, str]
    """Those whose document doesn't load, each with its diagnostic."""
    unsure: dict[tuple[str, str], str]
    """By namespace and file: a diagnostic about a document that could have been anyone's."""
    namespaces: dict[str, bool]
    diagnostics: list[Diagnostic]


class Published(NamedTuple):
    """A status as readers see it."""

    status: Status
    shown: Status | None = None
    """What `.runy/` may show of it, if it was made from `secrets`."""
    secrets: Secrets = {}


class Rendered(NamedTuple):
    condition: Condition
    spec: Spec | None = None
    """Also there while only `needs` keeps it Pending."""
    shown: Spec | None = None
    """The spec with each string that read `env` as it was written."""
    waiting_on: tuple[str, ...] = ()
    error: str | None = None
    secrets: Secrets = {}
    read: frozenset[str] = frozenset()
    """The resources whose status or spec it did read."""
    in_flux: bool = False
    """Whether the spec waits for a status that is on its way, rather than for a field that is null."""
