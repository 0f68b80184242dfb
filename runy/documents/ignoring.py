"""What a wildcard passes over: editors' temporary files, tools' folders, and the folders that git ignores."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from runy.documents.ancestry import checkout_around, read_git_file

SKIPPED_FOLDERS = frozenset({".git", ".runy", "node_modules", "__pycache__"})
is_noise = re.compile(
    r"\.git|\.DS_Store|4913|(?:\..*)?\.sw[a-px]|\.#.*|#.*#|\.~lock\..*|\.goutputstream-.*"
    r"|sed(?![a-z]{6})[A-Za-z0-9]{6}"
    r"|.*+(?:(?<=~)|(?<=___jb_(?:tmp|old|bak)___)|(?<=\.swp)|(?<=\.kate-swp)|(?<=\.crswap))"
).fullmatch


class Folder:
    """One folder of a walk down from `/`. It reads ignore files only when it is asked."""

    def __init__(self, path: str, outer: Folder | None) -> None:
        self.path, self.outer = path, outer
        self.prefix = path + "/" if outer else "/"
        self.named = False
        """A pattern spells out its name."""
        self.unversioned = False
        """It lies above the checkout, so its ignore file doesn't count."""

    @cached_property
    def is_checkout(self) -> bool:
        return os.access(self.prefix + ".git", os.F_OK)

    def is_ignored(self) -> bool:
        """Whether git ignores the folder. Virtual environments and caches arrange that from inside."""
        if self._verdicts and not self._verdicts[-1].line.startswith("!"):
            return True
        return self._ignores_itself()

    def _ignores_itself(self) -> bool:
        return [rule.line for rule in self._own_rules if not rule.line.startswith("!.")] == ["*"]

    @cached_property
    def _verdicts(self) -> list[_Rule]:
        rules, prefix = self.outer._rules if self.outer else [], self.prefix
        return [rule for rule in rules if rule.needle in prefix and rule.covers(prefix)]

    @cached_property
    def _own_rules(self) -> list[_Rule]:
        return [] if self.unversioned else _read_rules(self.prefix + ".gitignore", self.prefix)

    @cached_property
    def _rules(self) -> list[_Rule]:
        """Those that bear on the folders in this one, weakest first."""
        if self.is_checkout and (checkout := checkout_around(self.path)):
            rules = _read_rules(f"{checkout.repository}/info/exclude", self.prefix)
        else:
            rules = self.outer._rules if self.outer else []
            # A rule that covers this folder would cover all under it, though the walk came in regardless.
            rules = [rule for rule in rules if rule not in self._verdicts] if self._verdicts else rules
        if self._own_rules and not self._ignores_itself():
            rules = rules + self._own_rules
        # Whoever watches `dist/**` wants what the rule `dist/*` hides.
        return [rule for rule in rules if not rule.covers(self.prefix + "\0/")] if self.named else rules


class _Rule(NamedTuple):
    """A line of an ignore file."""

    line: str
    needle: str
    """Text that all paths it covers contain. Most rules fail on that, and are never compiled."""
    offset: int

    def covers(self, prefix: str) -> bool:
        relative = prefix[self.offset :]
        return self.needle in relative and bool(_ignore_matcher(self.line)(relative))


def _read_rules(path: str, prefix: str) -> list[_Rule]:
    lines = (line.rstrip() for line in read_git_file(path).splitlines())
    return [
        _Rule(line, max(re.split(r"[*?/!]|[\[\\].*", line), key=len), len(prefix))
        for line in lines
        if line and line[0] != "#"
    ]


@lru_cache(maxsize=1024)
def _ignore_matcher(line: str) -> Callable[[str], object]:
    from pathspec import GitIgnoreSpec

    # To pathspec `a/**` covers the folder `a` itself; to git it doesn't.
    positive = re.sub(r"/\*\*$", "/*", re.sub(r"^!([!#])", r"\\\1", line).removeprefix("!"))
    try:
        return GitIgnoreSpec.from_lines([positive]).match_file
    except (ValueError, re.error):
        return lambda _: False
