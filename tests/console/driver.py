"""The console under Textual's pilot, read as a user reads it: from the screen."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from runy.console.app import Console
from runy.console.scene import Scene
from runy.store.workspace import Store
from tests.harness import PATIENCE


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips())

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, f"not reached; the screen shows\n{self.text}"
            await asyncio.sleep(0.04)
        return value

    async def sees(self, *patterns):
        """Waits until all of these regular expressions are on the screen at once."""
        await self.until(lambda: all(re.search(pattern, self.text) for pattern in patterns))

    async def loses(self, pattern):
        await self.until(lambda: not re.search(pattern, self.text))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def click(self, words, row=""):
        """Clicks the last `words` on the first line that has both."""
        await self.sees(re.escape(words), re.escape(row))
        lines = enumerate(self.text.splitlines())
        y, line = next((y, line) for y, line in lines if words in line and row in line)
        await self.pilot.click(offset=(line.rindex(words), y))

    def style_of(self, words):
        return next(segment.style for strip in self.strips() for segment in strip if words in segment.text)


@asynccontextmanager
async def console(root, id=None, size=(100, 30)):
    scene = Scene(Store(str(root)))
    async with Console(scene, scene.node_named(id, None)).run_test(size=size, notifications=True) as pilot:
        yield Driver(pilot)
