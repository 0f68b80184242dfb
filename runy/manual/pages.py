"""Which pages there are, and the names that open each."""

import os
import re

from runy.shipped import shipped


class Page:
    """A file `NAME.SECTION.md`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name, self.section, _ = os.path.basename(path).split(".")
        with open(path, encoding="utf-8") as file:
            self.markdown = file.read()

    @property
    def names(self) -> list[str]:
        """Its own, and that of each command with a heading such as `## runy down`."""
        commands = re.findall(r"^## runy ([a-z]+)$", self.markdown, re.MULTILINE)
        return list(dict.fromkeys([self.name, *(f"runy-{command}" for command in commands)]))


def all_pages(folder: str | None = None) -> list[Page]:
    folder = folder or shipped("man")
    names = sorted(name for name in os.listdir(folder) if re.fullmatch(r"[a-z-]+\.\d\.md", name))
    return [Page(os.path.join(folder, name)) for name in names]


def topics() -> dict[str, Page]:
    """By what `runy help` takes."""
    return {name.removeprefix("runy-"): page for page in all_pages() for name in page.names}
