"""What can be done to each node. Its menu, the keys and the hints in the footer all come from here."""

import os
from typing import Literal, NamedTuple

from runy.console.overview import url_of
from runy.console.scene import ROOT, Node, Scene
from runy.documents.model import Source


class Choice(NamedTuple):
    key: str
    """Empty for one that is only in the menu."""
    label: str
    means: Literal["runy", "attach", "edit", "open"]
    words: tuple[str, ...] = ()
    """runy's arguments, or the URL."""
    place: Source | None = None


def choices_for(scene: Scene, node: Node) -> list[Choice]:
    board, name, choices = scene.board, node.name, []
    if node == ROOT:
        choices.append(Choice("r", "restart", "runy", ("signal", name, "restart")))
    elif node.level == "namespace":
        switch = "off" if scene.namespaces[name]["active"] else "on"
        choices.append(Choice("", f"turn {switch}", "runy", ("ns", switch, name)))
    elif node.is_process and board.up:
        choices.append(Choice("r", "restart", "runy", ("signal", name, "restart")))
        choices.append(Choice("s", "stop", "runy", ("signal", name, "stop")))
        if (board.row(name).status or {}).get("pid"):
            choices.append(Choice("a", "attach", "attach", ("attach", name)))
    if node == ROOT or not (board.up and board.daemon):
        choices.append(Choice("u", "up", "runy", ("up",)))
    elif node.level == "resource" and not board.row(name).render["wanted"]:
        choices.append(Choice("u", "up", "runy", ("up", name)))
    if node == ROOT and board.up:
        choices.append(Choice("", "down", "runy", ("down",)))
    if url := url_of(scene, node):
        choices.append(Choice("o", "open", "open", (url,)))
    if place := _place_of(scene, node):
        choices.append(Choice("e", "edit", "edit", place=place))
    return choices


def refusal(scene: Scene, node: Node, key: str) -> str:
    """Why the key does nothing here."""
    name = "the workspace" if node == ROOT else node.name
    if key in "rsa" and node.is_process and not scene.board.up:
        return "the workspace is down; u brings it up"
    if key in "rs" and node.level != "resource":
        return f"m has what {name} takes: {'restart, up and down' if node == ROOT else 'on and off'}"
    return {
        "a": f"{name} is not a running process",
        "o": f"{name} has no URL",
        "e": f"no file defines {name} just now",
        "u": "the workspace is up already",
    }.get(key, f"{name} takes no signals; only processes do")


def _place_of(scene: Scene, node: Node) -> Source | None:
    definitions, diagnostics = scene.definitions, scene.board.record["diagnostics"]
    if node.level == "resource":
        return definitions.places.get(node.name) if definitions else None
    if node == ROOT and diagnostics:
        return Source(diagnostics[0]["file"], diagnostics[0]["line"], diagnostics[0]["column"])
    if node == ROOT:
        settings = definitions and definitions.settings.file
        files = [settings or "", *(file for known in scene.namespaces.values() for file in known["files"])]
    else:
        files = scene.namespaces[node.name]["files"]
    there = (file for file in files if os.path.isfile(os.path.join(scene.store.root, file)))
    return Source(next(there, "runy.yaml"), 1, 1) if files else None
