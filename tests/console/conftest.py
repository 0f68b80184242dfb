"""Runs `async def` tests, in the environment of their workspace."""

import asyncio
import inspect
import os

import pytest

pytest.register_assert_rewrite("tests.console.driver")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.fixture(autouse=True)
def _environment(workspace, monkeypatch):
    for name in ("VISUAL", "EDITOR", "BROWSER"):
        workspace.env.pop(name, None)
    for name in os.environ.keys() - workspace.env.keys():
        monkeypatch.delenv(name)
    for name, value in workspace.env.items():
        monkeypatch.setenv(name, value)
