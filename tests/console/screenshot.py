"""Makes man/console.svg, from the PostgreSQL example: `python -m tests.console.screenshot`."""

import asyncio
import os
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from tests.console.driver import console
from tests.harness import REPOSITORY, Workspace

_COLOURS = ["5c6370", "e06c75", "98c379", "e5c07b", "61afef", "c678dd", "56b6c2", "d7dae0"]
_THEME = TerminalTheme((30, 33, 39), (215, 218, 224), [tuple(bytes.fromhex(colour)) for colour in _COLOURS])
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"


def svg_of(driver):
    """Rich's own would load a font from the network."""
    width, height = driver.app.size
    with open(os.devnull, "w") as nowhere:
        paper = Console(width=width, height=height, file=nowhere, force_terminal=True, record=True)
        paper.print(driver.app.screen._compositor.render_update(True, driver.app._background_screens))
        svg = paper.export_svg(title="runy console", theme=_THEME, unique_id="runy", font_aspect_ratio=0.602)
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code, monospace", _FONTS).replace("<svg ", '<svg xml:space="preserve" ', 1)


@contextmanager
def example():
    """The example, running at ~/shop in a home of its own."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        shutil.copytree(
            REPOSITORY / "man/examples/postgres", home / "shop", ignore=shutil.ignore_patterns(".*")
        )
        workspace = Workspace(home / "shop", home / "state")
        os.environ.update(workspace.env, HOME=str(home))
        os.environ.pop("NO_COLOR", None)
        try:
            yield workspace.up("--wait")
        finally:
            workspace.runy("down")


async def shoot(workspace):
    url = workspace.runy("get", "port.api.status.url").stdout.strip()
    queue = f"import urllib.request as r; r.build_opener(r.ProxyHandler({{}})).open({url!r}, b'hello')"
    workspace.runy("signal", "worker-1", "restart")
    async with console(workspace.root, "api", size=(100, 30)) as driver:
        for _ in range(20):
            await asyncio.to_thread(workspace.shell, [sys.executable, "-c", queue])
            await asyncio.sleep(1)
        await driver.sees(r"runy\.yaml:\d+")
        assert str(workspace.root.parent) not in driver.text
        return svg_of(driver)


if __name__ == "__main__":
    if os.geteuid() == 0:
        sys.exit("PostgreSQL refuses to run as root; run this as another user")
    with example() as running:
        (REPOSITORY / "man/console.svg").write_text(asyncio.run(shoot(running)))
