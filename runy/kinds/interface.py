"""What a kind without a keeper is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple


class Watch(NamedTuple):
    folder: str
    patterns: Mapping[str, Any]
    """`include`, `exclude` and `debounce`, as a watcher's spec has them."""


class Watched(NamedTuple):
    """The files that a `Watch` matches."""

    stamp: str
    """Moves when one is written, touched, made or removed."""
    content: str
    """A digest of their names and content; empty unless it was asked for."""
    changed: tuple[str, ...]
    """Some of those that changed since the resource last acted on them, relative to its folder."""
    changed_ns: int
    """When the last one did."""
    debouncing: bool


class Order(NamedTuple):
    """One resource to apply."""

    id: str
    spec: Mapping[str, Any]
    """Rendered and valid. Where text is wanted, it is text, and `~` is spelled out."""
    base: str
    """The absolute folder that relative paths start at."""
    status: Mapping[str, Any] | None
    """What it publishes now; None if it has not been applied since the workspace came up."""
    memo: Mapping[str, Any]
    """The memo of its last outcome. It outlasts `down`; empty at first."""
    root: str
    home: str
    """The user's state folder, shared by all of their workspaces."""
    epoch: str
    """Names this stay of the workspace: `down`, a reboot and deleting `.runy/` each end it."""
    environment: Mapping[str, str]
    """The environment snapshot, for programs that the kind runs."""
    siblings: Callable[[], Mapping[str, Mapping[str, Any]]]
    """The rendered specs of the workspace's resources of this kind, by id, as far as they are known."""
    files: Watched | None = None
    """What its `watches` named."""
    former_memos: Callable[[], Iterable[Mapping[str, Any]]] = tuple
    """Those of this kind's resources that are no longer active, of which one may be itself, renamed."""
    cancelled: Callable[[], bool] = bool
    """Whether nobody waits for a slow apply any more, so that it should end what it started."""


class Outcome(NamedTuple):
    status: dict[str, Any]
    memo: dict[str, Any]


class ApplyError(Exception):
    """Says what is in the way and what to do. The apply is tried again with backoff."""
