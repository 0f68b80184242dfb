"""Keeps values from the environment out of messages and statuses, which end up in `.runy/`."""

import re
from collections.abc import Mapping
from typing import Any

from runy.lists import as_list

Secrets = Mapping[str, str]
"""The environment variables that a result was made from."""

# Shorter ones would turn up by chance, as the `1` of DEBUG=1 does in a line number.
_SHORTEST = 4
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TELLING = 8
"""So many characters in a row are not shared with a secret by chance."""
_WORD = rf"[\w+=-]{{{_SHORTEST},}}"


def hidden_names(text: str, secrets: Secrets, written: str = "") -> str:
    """Hides whole values, and words that are made from parts of them, as the names in a path may be."""
    for name, secret in sorted(secrets.items(), key=lambda item: -len(item[1])):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, f"${{ env.{name} }}")
    folded = "\0".join(secrets.values()).casefold()
    public = f"{written} {[*secrets]}"

    def unless_public(found: re.Match[str]) -> str:
        word, start, end = found[0].casefold(), found.start(), found.end()
        is_name = text[start - 1 : start] in ("/", ".") or text[end : end + 1] == "/"
        pieces = (word[place : place + _TELLING] for place in range(len(word) - _TELLING + 1))
        secret = (is_name and word in folded) or any(piece in folded for piece in pieces)
        return "…" if secret and found[0] not in public else found[0]

    return re.sub(_WORD, unless_public, text)


def hidden_message(message: str, secrets: Secrets, written: str) -> str:
    """A message may quote a value cut short, escaped or transformed, so only quotes of `written` stay."""
    if not secrets:
        return message

    def unless_written(quote: re.Match[str]) -> str:
        inner = quote[0][1:-1]
        return quote[0] if inner in written or inner == "…" else "a value from the environment"

    return hidden_names(re.sub(_QUOTED, unless_written, message), secrets, written)


def hidden_status(
    status: dict[str, Any], spec: Mapping[str, Any], shown: Mapping[str, Any], secrets: Secrets
) -> dict[str, Any]:
    """A text field that comes from a key which read `env`, as `path` may, shows that key as written."""
    if not secrets:
        return status
    # A port's number is published whatever it came from, so hiding it in the URL would hide nothing.
    numbers = {str(value) for value in status.values() if isinstance(value, int)}
    secrets = {name: secret for name, secret in secrets.items() if secret not in numbers}

    def hidden(key: str, value: object) -> object:
        if isinstance(value, list):
            return [hidden(key, item) for item in value]
        if not isinstance(value, str):
            return value
        as_written = key in shown and shown[key] != spec.get(key)
        return shown[key] if as_written else hidden_names(value, secrets, str(shown))

    return {key: hidden(key, value) for key, value in status.items()}


def hidden_cause(cause: str, spec: Mapping[str, Any], shown: Mapping[str, Any], secrets: Secrets) -> str:
    """Why a process restarts names watched files and variables, and its spec may take those from `env`."""
    computed_names = any(isinstance(layer, str) for layer in as_list(shown.get("env")))
    if computed_names or shown.get("watch") != spec.get("watch"):
        return hidden_names(cause, secrets, str(shown))
    return cause
