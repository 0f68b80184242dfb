"""The `port` kind: a free TCP port that none of the user's other resources gets."""

from __future__ import annotations

import errno
import os
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from typing import Any

from runy.documents.ancestry import checkout_around
from runy.errors import RunyError
from runy.kinds import probe
from runy.kinds.interface import ApplyError, Order, Outcome, Watch
from runy.store.leases import Choice, Holder, Ledger, as_choice

SLOW = False

# The Fetch standard's "bad ports" above 1023, which browsers refuse to open.
_BLOCKED = frozenset(
    {1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, *range(6665, 6670), 6679, 6697, 10080}
)
_LONG_RUN = 32
_RUNS_TRUSTED = 5  # seconds for which remembered runs alone may say that a range is full


def apply(order: Order) -> Outcome:
    with _failures_explained():
        choice = _Request(order).settle()
    host = order.spec.get("host") or "localhost"
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    url = f"{order.spec.get('scheme') or 'http'}://{host}:{choice.value}"
    return Outcome({"value": choice.value, "url": url}, choice._asdict())


def watches(spec: Mapping[str, Any], base: str) -> Watch | None:
    return None


def release(order: Order) -> None:
    ledger, holder = Ledger(order.home), _holder(order)
    with _failures_explained():
        if choice := ledger.choice(holder):
            with ledger.locked():
                ledger.revoke(holder, choice.value)
            _survey(order.home, order.root, order.epoch).forget_runs()


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (OSError, RunyError) as error:
        raise ApplyError(f"can't lease a port: {error}") from None


def _holder(order: Order) -> Holder:
    top, repository = checkout_around(order.root) or ("", "")
    return Holder(order.root, order.id, order.epoch, top, repository)


class _Survey:
    """What the searches of one stay have learnt, which keeps ten thousand of them linear."""

    def __init__(self) -> None:
        self._siblings: object = None
        self._preferred: set[object] = set()
        self.forget_runs()

    def forget_runs(self) -> None:
        self.runs: dict[bool, dict[int, int]] = {True: {}, False: {}}
        """For polite searches and the others: from a port in a long run of taken ones to that run's end."""
        self.since = time.monotonic()

    def preferred_by(self, siblings: Mapping[str, Mapping[str, Any]]) -> set[object]:
        if siblings is not self._siblings:
            self._siblings = siblings
            self._preferred = {spec.get("preferred") for spec in siblings.values()}
        return self._preferred


@lru_cache(maxsize=1)
def _survey(home: str, root: str, epoch: str) -> _Survey:
    return _Survey()


class _Request:
    """One resource's wish for a port."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self.ledger = Ledger(order.home)
        self.holder = _holder(order)
        self.survey = _survey(order.home, order.root, order.epoch)
        preferred, bounds = order.spec.get("preferred"), order.spec.get("range")
        self.preferred = None if preferred is None else int(preferred)
        self.range = range(int(bounds[0]), int(bounds[1]) + 1) if bounds else None
        self.strict = bool(order.spec.get("strict") and self.preferred)
        if self.range is not None and not self.range:
            raise ApplyError(f"range {bounds} holds no port; write it as [low, high]")
        if self.range and self.preferred and self.preferred not in self.range:
            raise ApplyError(f"preferred {self.preferred} is outside range {bounds}; change one of them")
        published = {"preferred": self.preferred, **(order.status or {})}
        self.last = self.ledger.choice(self.holder) or as_choice(order.memo) or as_choice(published)

    def settle(self) -> Choice:
        last = self.last if self.last and self._fits(self.last) else None
        if last and self.holder in self.ledger.holders(last.value):
            choice = Choice(last.value, self.preferred)
            if choice != last:
                self.ledger.remember(self.holder, choice)
            return choice
        with self.ledger.locked():
            choice = Choice(self._choose(last and last.value), self.preferred)
            self.ledger.grant(self.holder, choice)
        return choice

    def _fits(self, choice: Choice) -> bool:
        if choice.value == self.preferred:
            return True
        in_range = self.range is None or choice.value in self.range
        return in_range and not self.strict and self.preferred in (None, choice.preferred)

    def _choose(self, last: int | None) -> int:
        # Published but not leased: the state folder was wiped, and its own process may be listening.
        if last and (self.order.status or {}).get("value") == last and not self._rival(last, polite=False):
            return last
        if self.preferred and self._available(self.preferred, polite=False):
            return self.preferred
        if self.preferred and self.strict:
            raise ApplyError(self._conflict(self.preferred))
        promised = self.survey.preferred_by(self.order.siblings())
        if last and last not in promised and self._available(last, polite=False):
            return last
        stretches = self._stretches()
        found = self._search(stretches, promised)
        if not found and time.monotonic() - self.survey.since > _RUNS_TRUSTED:
            self.survey.forget_runs()
            found = self._search(stretches, promised)
        if found:
            return found
        low, high = stretches[-1].start, stretches[0].stop - 1
        raise ApplyError(f"no port from {low} to {high} is free; give a wider range, or see `runy ls`")

    def _stretches(self) -> list[range]:
        """The ports to try, in order."""
        if self.preferred and not self.range:
            return [range(self.preferred, 65536)]
        ports = self.range or probe.default_range()
        start = self.preferred or ports.start
        if not self.range:
            # Spread out, so that workspaces seldom want each other's last values.
            start = ports[zlib.crc32(os.fsencode(self.order.root + self.order.id)) % len(ports)]
        return [range(start, ports.stop), range(ports.start, start)]

    def _search(self, stretches: list[range], promised: set[object]) -> int | None:
        """The first free port. A sibling's last value, or one that browsers block, is a last resort."""
        for polite, ports in product((True, False), stretches):
            runs, passed, port = self.survey.runs[polite], [], ports.start
            while port < ports.stop:
                unwanted = port in runs or port in promised or (polite and port in _BLOCKED)
                if not unwanted and self._available(port, polite=polite):
                    break
                passed.append(port)
                port = runs.get(port, port + 1)
            # A short run is looked at afresh each time, so that a port that was freed is seen.
            if port - ports.start >= _LONG_RUN:
                runs.update(dict.fromkeys(passed, port))
            if port < ports.stop:
                return port
        return None

    def _available(self, port: int, *, polite: bool) -> bool:
        if self._rival(port, polite=polite):
            return False
        if not probe.refusal(port):
            return True
        if self.last is None or port != self.last.value:
            return False
        return self.holder in self.ledger.holders(port) or probe.only_lingers(port)

    def _rival(self, port: int, *, polite: bool) -> Holder | None:
        """Who has a right to the port. To be polite is to leave a sibling its last value too."""
        me = self.holder
        for other in self.ledger.holders(port):
            if other.root == me.root:
                if other.id != me.id and (polite or other.epoch == me.epoch):
                    return other
            elif other.in_force() or (
                other.repository == me.repository
                and other.checkout != me.checkout
                and os.path.isdir(other.root)
            ):
                return other
        return None

    def _conflict(self, port: int) -> str:
        advice = "prefer another port, or drop `strict`"
        rival = self._rival(port, polite=False)
        if rival and rival.root == self.holder.root:
            return f"port {port} is leased to {rival.id}; {advice}"
        if rival and rival.in_force():
            return f"port {port} is leased to {rival.id} in {rival.root}; {advice}"
        if rival:
            return (
                f"port {port} is kept for {rival.id} in {rival.root}, a checkout of this repository; {advice}"
            )
        error = probe.refusal(port)
        if error and error.errno == errno.EACCES:
            return f"port {port} needs privileges that this user lacks; {advice}"
        return f"port {port} is in use by {probe.listener(port)}; stop that, {advice}"
