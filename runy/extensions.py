"""Loads a library's compiled module without the package around it.

watchfiles brings anyio and multiprocessing, and setproctitle brings logging. runy uses none of them, and
they would cost each daemon and keeper megabytes, and each start tens of milliseconds.
"""

from functools import cache
from importlib.machinery import PathFinder
from types import ModuleType


@cache
def compiled_module(package: str, name: str) -> ModuleType:
    outer = PathFinder.find_spec(package)
    spec = outer and PathFinder.find_spec(f"{package}.{name}", outer.submodule_search_locations)
    module = spec.loader.create_module(spec) if spec and spec.loader else None
    if not (spec and spec.loader and module):
        raise ModuleNotFoundError(f"{package}.{name} is not installed", name=package)
    spec.loader.exec_module(module)
    return module
