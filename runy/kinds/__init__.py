"""The kinds that a pass applies itself, one module each. `interface` says what such a module offers."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from runy.kinds.interface import Order, Outcome, Watch


class Kind(Protocol):
    SLOW: bool

    def apply(self, order: Order) -> Outcome: ...

    def watches(self, spec: Mapping[str, Any], base: str) -> Watch | None: ...

    def release(self, order: Order) -> None: ...


def kind_named(name: str) -> Kind:
    return cast(Kind, import_module(f"runy.kinds.{name}"))
