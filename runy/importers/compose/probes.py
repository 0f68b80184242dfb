"""Turns a process's probes and its `ready_log_line` into health checks."""

import re

from runy import defaults
from runy.importers.compose.sections import Scalar, Section
from runy.importers.compose.shell import Commands
from runy.importers.output import Spec
from runy.importers.text import as_value

_TIMING = {"period_seconds": "interval", "timeout_seconds": "timeout", "failure_threshold": "retries"}


def health_checks(process: Section, commands: Commands, *, restarts: bool) -> Spec | list[Spec] | None:
    checks: list[Spec] = []
    if line := process.scalar("ready_log_line"):
        pieces = commands.expansion.text(line)
        checks.append({"log": as_value([_as_regex(p) if isinstance(p, str) else p for p in pieces])})
    for key in ("readiness_probe", "liveness_probe"):
        if not process.has(key):
            continue
        probe = process.section(key)
        target, timing = _target(probe, commands), _timing(probe, commands)
        if not target:
            process.note(key, "has no exec.command or http_get, and is left out")
            continue
        checks.append({**target, **timing, "restart": restarts or None})
        if key == "liveness_probe":
            process.note(key, "becomes a health check, so the process is healthy only while it passes")
        elif not restarts:
            process.note(key, "no longer ends the process when it keeps failing; runy shows it as unhealthy")
    return checks[0] if len(checks) == 1 else checks or None


def _as_regex(text: str) -> str:
    # re.escape would also put a backslash before each space and hyphen.
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _target(probe: Section, commands: Commands) -> Spec | None:
    run = probe.section("exec")
    command, folder = run.scalar("command"), run.scalar("working_dir")
    if command:
        probe.leave_out({"http_get": "a probe that also has `exec` runs only that"})
        return {"cmd": commands.line(_in_folder(command, folder) if folder else command)}
    if not probe.has("http_get"):
        return None
    request = probe.section("http_get")
    request.leave_out({"headers": "a `cmd` check that runs curl can send them"})
    if request.word("status_code") not in ("", "200"):
        request.note("status_code", "is not carried over; any 2xx or 3xx answer passes")
    scheme, host, port, num_port, path = (
        commands.expansion.value(request, key) for key in ("scheme", "host", "port", "num_port", "path")
    )
    address = ":".join(filter(None, [host or "127.0.0.1", port or num_port]))
    return {"http": f"{scheme or 'http'}://{address}{path or '/'}"}


def _in_folder(command: Scalar, folder: Scalar) -> Scalar:
    # A probe's folder starts at the project, but a check runs in the process's `cwd`.
    start = "" if folder.text.startswith(("/", "$")) else "$RUNY_ROOT/"
    return command._replace(text=f'cd "{start}{folder.text}" || exit; {command.text}')


def _timing(probe: Section, commands: Commands) -> Spec:
    probe.leave_out({"initial_delay_seconds": "checks begin at once, and failures count only after a pass"})
    if probe.word("success_threshold") not in ("", "0", "1"):
        probe.note("success_threshold", "is not carried over; one pass makes a process healthy")
    timing: Spec = {}
    for key, name in _TIMING.items():
        number = commands.expansion.number(probe, key)
        if number != defaults.CHECK[name]:
            timing[name] = f"{number}s" if isinstance(number, int) and name != "retries" else number
    return timing
