"""Finds the files that glob patterns match, and the folders to watch for them.

Patterns are followed one path segment at a time from `/`, so a folder that none can match in is never listed.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from runy.documents.ancestry import holds, lineage, nearest
from runy.documents.ignoring import SKIPPED_FOLDERS, Folder, is_noise

_MAX_ALTERNATIVES = 1000
_MAX_LENGTH = 4096
_MAX_SEGMENTS = 128


class Survey(NamedTuple):
    files: dict[str, os.stat_result]
    folders: set[str]
    """Watching each of these, without recursion, shows every change to `files`."""
    links: dict[str, str]
    """The real path behind each symlink that was followed: changes show up there."""


def is_plain(pattern: str) -> bool:
    """Whether it stands only for the path that it spells."""
    return set(pattern).isdisjoint("*?[{!\\")


class Globs:
    """Include and exclude patterns, relative to the folder `base`. Raises ValueError for a bad one."""

    def __init__(self, base: str, include: Sequence[str], exclude: Sequence[str] = ()) -> None:
        self.base = os.path.abspath(base)
        if negated := [text for text in exclude if text.startswith("!")]:
            raise ValueError(f"the exclude pattern {negated[0]!r} can't start with !; narrow the others")
        wanted = [found for text in include if text[:1] != "!" for found in _parse(text, self.base)]
        refused = [*exclude, *(text[1:] for text in include if text[:1] == "!")]
        # `**/*.log` is meant for all that is included, also where that lies outside the base.
        bases = {self.base} | {each.anchor for each in wanted if not holds(self.base, each.anchor)}
        self._exclude = frozenset(
            each.chain()
            for text in refused
            for folder in (bases if text.startswith("**") else [self.base])
            for each in _parse(text, folder)
        )
        # A plain name may be a file's or a folder's.
        plain = [each for each in wanted if not each.tail or _literal(each.tail[-1])]
        wanted += [each._replace(tail=(*each.tail, "**")) for each in plain]
        self._include = frozenset(each.chain() for each in wanted)
        self._rest = cache(_Rest)
        self._top = nearest(self.base, ".git") or self.base
        project = nearest(self.base, ".git", ".runy") or os.path.dirname(self.base)
        self._ceilings = {
            project if holds(project, each.anchor) else os.path.dirname(each.anchor) for each in wanted
        }

    def walk(self, start: str | None = None) -> Survey:
        """All that matches, or only what is at and under `start`."""
        return self.survey([start or "/"])

    def survey(self, starts: Iterable[str]) -> Survey:
        """One walk of several files or subtrees."""
        found = Survey({}, set(), {})
        trail: dict[str, _Place | None] = {}
        places: list[_Place] = []
        for start in starts:
            folder, name = os.path.split(start)
            if place := self._reach(folder, trail):
                places += self._look_up(place, name, found) if name else [place]
        while places:
            place = places.pop()
            if self._watches(place):
                found.folders.add(place.path)
            places += self._list(place, found)
        for target in found.links.values():
            found.folders.add(next(filter(os.path.isdir, lineage(os.path.dirname(target)))))
        return found

    def matches(self, path: str) -> bool:
        """Whether a walk would find a file at this absolute path."""
        folder, name = os.path.split(path)
        place = self._reach(folder, {})
        return place is not None and place.takes(name)

    def enters(self, path: str) -> bool:
        """Whether a walk would go into a folder at this absolute path, and have it watched."""
        place = self._reach(path, {})
        return place is not None and self._watches(place)

    def overarches(self, path: str) -> bool:
        """Whether this is an outermost watched folder or above one, which only a whole walk accounts for."""
        return any(holds(path, ceiling) for ceiling in self._ceilings)

    def _watches(self, place: _Place) -> bool:
        if any(holds(ceiling, place.path) for ceiling in self._ceilings):
            return True
        return not all(os.path.isdir(place.prefix + name) for name in place.include.literals)

    def _reach(self, folder: str, trail: dict[str, _Place | None]) -> _Place | None:
        if folder not in trail:
            place: _Place | None = _Place("/", None, self._rest(self._include), self._rest(self._exclude))
            for path in reversed([*lineage(folder)][:-1]):
                if path not in trail:
                    trail[path] = place and self._enter(place, os.path.basename(path), os.path.islink(path))
                place = trail[path]
            trail[folder] = place
        return trail[folder]

    def _list(self, place: _Place, found: Survey) -> Iterator[_Place]:
        """Notes the folder's files, and gives the folders to go on with."""
        if not place.include.wild:
            for name in place.include.literals:
                yield from self._look_up(place, name, found)
            return
        try:
            entries = list(os.scandir(place.path))
        except OSError:
            return
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                if place.takes(entry.name):
                    try:
                        found.files[entry.path] = entry.stat()
                    except OSError:
                        continue
            elif not entry.is_dir(follow_symlinks=False):
                yield from self._look_up(place, entry.name, found)
            elif inner := self._enter(place, entry.name, is_link=False):
                yield inner

    def _look_up(self, place: _Place, name: str, found: Survey) -> Iterator[_Place]:
        path = place.prefix + name
        is_link = os.path.islink(path)
        try:
            info = os.stat(path)
        except OSError:
            info = None
        if info and stat.S_ISDIR(info.st_mode):
            inner = self._enter(place, name, is_link)
            if not inner:
                return
            yield inner
        elif not place.takes(name):
            return
        elif info and stat.S_ISREG(info.st_mode):
            found.files[path] = info
        if is_link and self._watches(place):
            found.links[path] = os.path.realpath(path)

    def _enter(self, outer: _Place, name: str, is_link: bool) -> _Place | None:
        steps = [step for step in outer.include.fitting(name) if step.onward]
        refusals = outer.exclude.fitting(name)
        if not steps or any(step.following is None for step in refusals):
            return None
        exclude = self._rest(frozenset(step.onward for step in refusals if step.onward))
        if exclude.everything:
            return None
        place = _Place(outer.prefix + name, outer, outer.include, exclude)
        if holds(place.path, self.base):
            place.unversioned = not holds(self._top, place.path)
        else:
            place.named = any(step.literal for step in steps)
            steps = _admitted(steps, place, name, is_link)
        place.include = self._rest(frozenset(step.onward for step in steps if step.onward))
        return place if steps else None


def _admitted(steps: list[_Step], place: _Place, name: str, is_link: bool) -> list[_Step]:
    """The steps that name a folder exactly enough to go into it."""
    if place.is_checkout:
        return [step for step in steps if step.leading]
    if name in SKIPPED_FOLDERS:
        return [step for step in steps if step.literal]
    if is_link:
        # Every other step is used up by going in, so no loop of links can be endless.
        steps = [step for step in steps if step.text != "**"]
    specific = [step for step in steps if step.literal or step.text.strip("*")]
    return specific if len(specific) < len(steps) and place.is_ignored() else steps


class _Pattern(NamedTuple):
    anchor: str
    """The absolute path before the first wildcard."""
    tail: tuple[str, ...]

    def chain(self) -> _Step:
        step = None
        for text in reversed(self.tail):
            step = _Step(text, _literal(text), step)
        for name in reversed([name for name in self.anchor.split("/") if name]):
            step = _Step(name, name, step, leading=True)
        return step or _Step("**", None, None)


def _parse(pattern: str, base: str) -> Iterator[_Pattern]:
    if not pattern or "\0" in pattern:
        raise ValueError("a pattern can't be empty or hold a NUL; use . for the whole folder")
    if len(pattern) > _MAX_LENGTH or pattern.count("/") > _MAX_SEGMENTS:
        raise ValueError(f"the pattern {pattern[:40]!r}… is longer than any path; shorten it")
    for text in _alternatives(pattern) if "{" in pattern else [pattern]:
        tail = [part for part in text.split("/") if part not in ("", ".")]
        anchor = "/" if text.startswith("/") else base
        while tail and (name := _literal(tail[0])):
            anchor = os.path.normpath(os.path.join(anchor, name))
            del tail[0]
        if ".." in tail:
            raise ValueError(f"the pattern {pattern!r} has .. after a wildcard; put it at the start")
        if text.endswith("/"):
            tail.append("**")
        if tail[-2:] == ["**", "*"]:
            tail.pop()
        yield _Pattern(anchor, tuple(tail))


def _alternatives(pattern: str) -> list[str]:
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=_MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        raise ValueError(
            f"the braces in {pattern[:80]!r} are too many: the limit is {_MAX_ALTERNATIVES:,} patterns; use *"
        ) from None


def _literal(segment: str) -> str | None:
    """The one name that a segment stands for; None if it has wildcards."""
    if "\\" not in segment:
        return segment if set(segment).isdisjoint("*?[") else None
    unescaped = re.sub(r"\\.?", "_", segment)
    return _literal(unescaped) and re.sub(r"\\(.)", r"\1", segment)


class _Step:
    """One segment of a pattern, linked to the next."""

    def __init__(
        self, text: str, literal: str | None, following: _Step | None, leading: bool = False
    ) -> None:
        self.text, self.literal, self.following, self.leading = text, literal, following, leading
        self.onward = self if text == "**" and not literal else following
        self.fits: Callable[[str], object] = bool if literal or not text.strip("*") else _wildcard(text)
        self.names_noise = bool(is_noise(text))


@lru_cache(maxsize=1024)
def _wildcard(segment: str) -> Callable[[str], object]:
    from wcmatch import fnmatch

    (regex,), _ = fnmatch.translate(segment, flags=fnmatch.DOTMATCH | fnmatch.CASE)
    # Web frameworks name routes `[id]`, so a segment also matches itself.
    return re.compile(rf"{regex}|{re.escape(segment)}\Z").match


class _Rest:
    """What remains of some patterns inside one folder."""

    def __init__(self, steps: frozenset[_Step]) -> None:
        self.literals: dict[str, list[_Step]] = {}
        self.wild: list[_Step] = []
        reached, pending = set(steps), list(steps)
        while pending:
            step = pending.pop()
            (self.literals.setdefault(step.literal, []) if step.literal else self.wild).append(step)
            if step.onward is step and step.following and step.following not in reached:
                reached.add(step.following)
                pending.append(step.following)
        self.last_literals = {step.literal for step in reached if step.literal and not step.following}
        self.last_wild = [step for step in self.wild if not step.following]
        self.everything = any(step.onward for step in self.last_wild)

    def fitting(self, name: str) -> list[_Step]:
        return self.literals.get(name, []) + [step for step in self.wild if step.fits(name)]


class _Place(Folder):
    """A folder that the patterns lead into."""

    def __init__(self, path: str, outer: _Place | None, include: _Rest, exclude: _Rest) -> None:
        super().__init__(path, outer)
        self.include, self.exclude = include, exclude

    def takes(self, name: str) -> bool:
        """Whether a file of this name matches. It runs for every file, hence the plain loops."""
        if name in self.exclude.last_literals:
            return False
        for step in self.exclude.last_wild:
            if step.fits(name):
                return False
        for step in self.include.last_wild:
            if step.fits(name) and (step.names_noise or not is_noise(name)):
                return True
        return name in self.include.last_literals
