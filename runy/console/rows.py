"""A workspace, a namespace or a resource as one line, for the tree and the graph."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from runy.console.ink import BAD, BUSY, GOOD, PLAIN, QUIET, TONES, dotted, fitted, ink
from runy.console.scene import ROOT, Node, Scene
from runy.control.glance import CONDITION_TONES, Glance

MARKS = {"good": "●", "busy": "◐", "bad": "✗", "quiet": "○"}
_STATE_STYLES = {
    "running": GOOD,
    "ready": PLAIN,
    "exited": PLAIN,
    **dict.fromkeys(("pending", "stopping"), BUSY),
    **dict.fromkeys(("backoff", "failed", "in error"), BAD),
    **dict.fromkeys(("stopped", "idle", "down"), QUIET),
}


class Summary(NamedTuple):
    """All that a resource's line shows. It is the same from one second to the next unless the line is not."""

    condition: str
    state: str
    tone: str
    uptime: str
    restarts: str
    detail: str

    @property
    def mark(self) -> tuple[str, Style]:
        waits = self.condition == "Pending" and self.state == "-"
        tone = "bad" if self.condition == "Error" else "busy" if waits else self.tone
        return ("✓", GOOD) if (tone, self.state) == ("quiet", "exited") else (MARKS[tone], TONES[tone])


def summary_of(scene: Scene, id: str) -> Summary:
    row = scene.board.row(id)
    glance = Glance(row, up=scene.board.up)
    # The largest unit alone: a column of ticking seconds draws the eye for nothing.
    uptime = re.sub(r"(?<=[a-z])\d+[a-z]$", "", glance.uptime)
    namespace, _, name = id.partition("/")
    # The line has little room, and says already whose it is.
    detail = re.sub(rf"^\S+:\d+:\d+: ({re.escape(name)}:? )?", "", shortened(scene, glance.detail))
    detail = re.sub(rf"(?<!\S){re.escape(namespace)}/(?=\w+/)", "", detail)
    return Summary(row.render["condition"], glance.state, glance.tone, uptime, glance.restarts, detail)


def shortened(scene: Scene, text: str) -> str:
    """With paths relative to the root."""
    return text.replace(f"{scene.store.root}/", "./")


def name_of(id: str) -> Text:
    place, _, name = id.rpartition("/")
    return ink(f"{place}/", QUIET) + ink(name)


@lru_cache(maxsize=512)
def status_columns(summary: Summary, width: int) -> Text:
    tone = TONES[CONDITION_TONES[summary.condition]]
    resolved, down = summary.condition == "Resolved", summary.state == "down"
    calm = (resolved or down) and summary.condition != "Error"
    restarts = "" if summary.restarts in ("", "0") else f"↻{summary.restarts} "
    bad = summary.tone in ("bad", "busy")
    line = Text.assemble(
        (summary.condition.ljust(10), QUIET if calm else tone),
        (summary.state.ljust(9), TONES[summary.tone]),
        (summary.uptime.rjust(3) + "  ", QUIET),
        (restarts, BUSY),
        ink(
            " ".join(summary.detail[:width].split()),
            tone if not calm else QUIET if down else TONES[summary.tone] if bad else PLAIN,
        ),
    )
    return fitted(line, width)


def census(scene: Scene, node: Node) -> Text:
    """How many of a workspace's or a namespace's resources are in each state."""
    if node != ROOT and not scene.namespaces[node.name]["active"]:
        return ink("off", QUIET)
    states = sum(scene.states.values(), Counter()) if node == ROOT else scene.states.get(node.name, Counter())
    parts = [ink(f"{states[name]:,} {name}", style) for name, style in _STATE_STYLES.items() if states[name]]
    return dotted(*parts) if parts else ink("no resources", QUIET)


def workspace_state(scene: Scene) -> Text:
    board = scene.board
    if not board.up:
        return ink("down", QUIET)
    return dotted(
        ink("up", GOOD), ink(f"daemon {board.daemon}", QUIET) if board.daemon else ink("no daemon", BUSY)
    )
