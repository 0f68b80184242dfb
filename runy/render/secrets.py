"""Keeps values from the environment out of messages and statuses, which end up in `.runy/`."""

import re
from collections.abc import Mapping
from typing import Any

Secrets = Mapping[str, str]
"""The environment variables that a result was made from."""

# Shorter ones would turn up by chance, as the `1` of DEBUG=1 does in a line number.
_SHORTEST = 4
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


def _named(text: str, secrets: Secrets) -> str:
    for name, secret in sorted(secrets.items(), key=lambda item: -len(item[1])):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, f"${{ env.{name} }}")
    return text


def hidden_message(message: str, secrets: Secrets, written: str) -> str:
    """A message may quote a value cut short, escaped or transformed, so only quotes of `written` stay."""
    if not secrets:
        return message

    def unless_written(quote: re.Match[str]) -> str:
        inner = quote[0][1:-1]
        return quote[0] if inner in written or inner == "…" else "a value from the environment"

    return _named(re.sub(_QUOTED, unless_written, message), secrets)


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
        if not isinstance(value, str):
            return value
        return shown[key] if key in shown and shown[key] != spec.get(key) else _named(value, secrets)

    return {key: hidden(key, value) for key, value in status.items()}
