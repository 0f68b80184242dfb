"""Keeps values from the environment out of messages and statuses, which end up in `.runy/`."""

from collections.abc import Mapping
from typing import Any

Secrets = Mapping[str, str]
"""The environment variables that a result was made from."""

# Shorter ones would turn up by chance, as the `1` of DEBUG=1 does in a line number.
_SHORTEST = 4


def hide(value: Any, secrets: Secrets) -> Any:
    """The value with `${ env.NAME }` wherever its text holds that variable's value."""
    if not secrets:
        return value
    if isinstance(value, str):
        for name, secret in sorted(secrets.items(), key=lambda item: -len(item[1])):
            if len(secret) >= _SHORTEST:
                value = value.replace(secret, f"${{ env.{name} }}")
        return value
    if isinstance(value, dict):
        return {key: hide(item, secrets) for key, item in value.items()}
    return [hide(item, secrets) for item in value] if isinstance(value, list) else value
