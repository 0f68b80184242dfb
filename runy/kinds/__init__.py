"""The kinds that a pass applies itself, one module each. `interface` says what such a module offers."""

from importlib import import_module
from typing import Protocol, cast

from runy.kinds.interface import Order, Outcome


class Kind(Protocol):
    SLOW: bool

    def apply(self, order: Order) -> Outcome: ...

    def release(self, order: Order) -> None: ...


def kind_named(name: str) -> Kind:
    return cast(Kind, import_module(f"runy.kinds.{name}"))
