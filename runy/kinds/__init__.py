"""The kinds that a pass applies itself. Each is a module that offers what `Kind` lists."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from runy.kinds.interface import Order, Outcome, Watch


class Kind(Protocol):
    SLOW: bool
    """Whether `apply` may block, and so runs on a thread, outside the pass lock."""

    def apply(self, order: Order) -> Outcome:
        """Is idempotent, and raises ApplyError."""

    def watches(self, spec: Mapping[str, Any], base: str) -> Watch | None:
        """The files after whose change it is applied again."""

    def release(self, order: Order) -> None:
        """The resource has left a workspace that stays up."""


def kind_named(name: str) -> Kind:
    return cast(Kind, import_module(f"runy.kinds.{name}"))
