"""The checks that JSON Schema can't express, by the `format` that the schemas name.

Each raises ValueError with the rest of a sentence that starts with the key.
"""

import re
import warnings
from collections.abc import Callable
from typing import Any

from runy.documents.model import excerpt, namespace_problem
from runy.durations import seconds
from runy.spelling import did_you_mean


def _duration(text: str) -> float:
    try:
        return seconds(text)
    except ValueError:
        raise ValueError(
            f"must be a duration, not {excerpt(text)}; write seconds, or 250ms, 5s, 2m or 1h"
        ) from None


def _period(text: str) -> None:
    if not _duration(text):
        raise ValueError("must be longer than 0")


def _signal(text: str) -> None:
    import signal

    names = [name.removeprefix("SIG") for name in signal.Signals.__members__]
    name = text.upper().removeprefix("SIG")
    if name not in names and name not in map(str, map(int, signal.valid_signals())):
        hint = did_you_mean(name[:20], names) or "; use a name such as TERM or INT, or its number"
        raise ValueError(f"must be a signal, not {excerpt(text)}{hint}")


def _regex(text: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"isn't a regular expression: {error}; put \\ before a sign to match it") from None


def _url(text: str) -> None:
    if not re.fullmatch(r"(?i)https?://[^\s/]\S*", text):
        raise ValueError(f"must be a URL such as http://localhost:8080/health, not {excerpt(text)}")


def _address(text: str) -> None:
    found = re.fullmatch(r"(?:[^\s/]*:)?([0-9]{1,5})", text)
    if not found or not 0 < int(found[1]) < 65536:
        raise ValueError(f"must be PORT or HOST:PORT with a port from 1 to 65535, not {excerpt(text)}")


def _mode(text: str) -> None:
    if not re.fullmatch(r"(?:0o|0)?[0-7]{3,4}", text):
        raise ValueError(f"must be octal permissions such as 0755, not {excerpt(text)}")


def _range(ends: list[Any]) -> None:
    if len(ends) == 2 and all(type(end) in (int, float) for end in ends) and ends[0] > ends[1]:
        raise ValueError(f"must be [low, high]; write [{ends[1]}, {ends[0]}]")


def _variable(name: str) -> None:
    if not name or "=" in name:
        raise ValueError(f"can't have a variable named {excerpt(name)}; write NAME: value, with no = in NAME")


def _namespace(name: str) -> None:
    if problem := namespace_problem(name):
        raise ValueError(f"has a bad key: {problem}")


def _resource_files(text: str) -> None:
    if text.removeprefix("!").startswith("~/"):
        raise ValueError("can't start with ~, since files are read before the environment; write it in full")


FORMATS: dict[str, Callable[[Any], object]] = {
    "runy-address": _address,
    "runy-duration": _duration,
    "runy-mode": _mode,
    "runy-namespace": _namespace,
    "runy-period": _period,
    "runy-range": _range,
    "runy-regex": _regex,
    "runy-resource-files": _resource_files,
    "runy-signal": _signal,
    "runy-url": _url,
    "runy-variable": _variable,
}
