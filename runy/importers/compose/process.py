"""Turns one entry of `processes` into a spec: all that doesn't depend on the other processes."""

import os
import re
import signal
from dataclasses import replace
from typing import NamedTuple

from runy import defaults
from runy.durations import seconds
from runy.importers.compose.expansion import Expansion
from runy.importers.compose.gotemplate import REPLICA_NUMBER
from runy.importers.compose.probes import health_checks
from runy.importers.compose.sections import Scalar, Section
from runy.importers.compose.shell import Commands, Shell
from runy.importers.output import Spec, optional_env_file
from runy.importers.source import DOTENV
from runy.importers.text import Expression, as_expression, as_value
from runy.spelling import did_you_mean

LOG_ADVICE = dict.fromkeys(
    ("log_location", "log_configuration"), "output goes to the journal, which `runy logs` prints"
)
_ADVICE = {
    **LOG_ADVICE,
    "launch_timeout_seconds": "runy doesn't wait for a daemon to close its output",
    "success_exit_codes": "only exit code 0 is a success",
    "schedule": "the process stays idle until `runy run` starts it, which cron can do",
    "mcp": "the process stays idle until `runy run` starts it",
    "truncate_log": "the journal keeps earlier runs",
    "monitor_for": "runy doesn't report activity or silence",
    "monitor_silence_threshold": "runy doesn't report activity or silence",
}
_EXIT_ADVICE = "no process ends the others, but `runy run ID` exits with that one's code"
_RESTART = {"no": None, "exit_on_failure": None, "on_failure": "on-failure", "always": "always"}


class Shared(NamedTuple):
    """What the top of the file gives to every process."""

    shell: Shell
    expansion: Expansion
    variables: dict[str, str]
    environment: dict[str, Scalar]
    max_lines: int | str | None


class Process(NamedTuple):
    """`replicas` is None for a single process, and an expression if a variable gives the count."""

    section: Section
    name: str
    replicas: int | str | None
    spec: Spec


def read_process(section: Section, written_name: str, name: str, shared: Shared) -> Process:
    replicas = shared.expansion.number(section, "replicas")
    replicas = None if replicas == 1 else replicas
    variables = {**shared.variables, **read_variables(section)}
    variables["PC_REPLICA_NUM"] = REPLICA_NUMBER if replicas else "0"
    expansion = replace(shared.expansion, variables=variables)
    environment = {**shared.environment, **read_environment(section)}
    checks = Commands(shared.shell, expansion, frozenset(environment))
    commands = replace(checks, expansion=shared.expansion) if section.flag("is_template_disabled") else checks

    section.leave_out(_ADVICE)
    stop = _stop(section.section("shutdown"), commands)
    restart = _restart(section.section("availability"), expansion)
    cwd = expansion.value(section, "working_dir")
    cwd = None if cwd in (".", "./") else cwd
    spec = {
        # Where sh stays as the program's parent, a signal for the child alone would never reach the program.
        **_program(section, commands, keep_shell=stop["group"] is False),
        "cwd": cwd,
        "env_file": _env_files(section, expansion, cwd),
        "env": {key: _number_if_plain(as_value(expansion.text(value))) for key, value in environment.items()},
        "task": None,
        **restart,
        "daemon": _daemon(section),
        "autostart": _autostart(section, expansion),
        "tty": _tty(section),
        "watch": _watch(section.section("watch"), expansion),
        "health": health_checks(section, checks, restarts=restart["restart"] is not None),
        "stop": stop,
        "journal": {"max_lines": shared.max_lines},
    }
    if "PC_PROC_NAME" in str(spec):
        spec["env"].setdefault("PC_PROC_NAME", as_value([written_name]))
    if replicas or "PC_REPLICA_NUM" in str(spec):
        spec["env"].setdefault("PC_REPLICA_NUM", str(Expression("each.index")) if replicas else 0)
    return Process(section, name, replicas, spec)


def read_variables(owner: Section) -> dict[str, str]:
    section = owner.section("vars")
    variables = {}
    for name in section.names():
        if section.has(name) and not section.has_scalar(name):
            section.note(name, "is not carried over, because it is a list or a mapping")
        else:
            variables[name] = scalar.text if (scalar := section.scalar(name)) else ""
    return variables


def read_environment(owner: Section) -> dict[str, Scalar]:
    environment = {}
    for entry in owner.scalars("environment"):
        if match := re.fullmatch(r"([^\s=${}]+)=(.*)", entry.text, re.DOTALL):
            environment[match[1]] = entry._replace(text=match[2])
        else:
            owner.source.note(entry.line, "this entry of `environment` is not NAME=VALUE, and is left out")
    return environment


def _number_if_plain(value: str) -> int | str:
    return int(value) if re.fullmatch(r"0|[1-9][0-9]{0,8}", value) else value


def _program(section: Section, commands: Commands, *, keep_shell: bool) -> Spec:
    sudo = ["sudo"] if section.flag("is_elevated") else []
    if sudo:
        section.note("is_elevated", "becomes sudo; type the password in `runy attach`")
    if command := section.scalar("command"):
        section.leave_out({"entrypoint": "process-compose also runs only `command` when both are set"})
        return commands.main(command._replace(text=" ".join([*sudo, command.text])), keep_shell=keep_shell)
    words = [as_value(commands.expansion.text(word)) for word in section.scalars("entrypoint")]
    if not words:
        misspelled = did_you_mean("command", section.names()) and "; is `command` misspelled?"
        raise section.source.error(section.line, f"{section.path} has no command or entrypoint{misspelled}")
    program, *args = sudo + words
    return {"cmd": program, "args": args}


def _env_files(section: Section, expansion: Expansion, cwd: str | None) -> list[Spec | str] | None:
    files: list[Spec | str] = []
    if not section.flag("is_dotenv_disabled") and section.source.beside(DOTENV):
        folder = os.path.normpath(cwd or ".")
        if folder.startswith(("/", "..")) or "$" in folder:
            files.append(optional_env_file(f"{Expression('workspace.root')}/{DOTENV}"))
        else:
            files.append(optional_env_file(os.path.relpath(DOTENV, folder)))
    files += [as_value(expansion.text(path)) for path in section.scalars("env_file") if path.text]
    return files or None


def _restart(availability: Section, expansion: Expansion) -> Spec:
    availability.leave_out(
        {
            "backoff_seconds": "the first restart is immediate, then the delay doubles from 100 ms to 30 s",
            "exit_on_end": _EXIT_ADVICE,
            "exit_on_skipped": "a process stays Pending while its `needs` are not met",
        }
    )
    # Early releases spell it on-failure.
    policy = availability.word("restart").replace("-", "_") or "no"
    if policy not in _RESTART:
        raise availability.error("restart", f"can't be {policy!r}{did_you_mean(policy, _RESTART)}")
    if policy == "exit_on_failure":
        availability.note("restart", f"can't be exit_on_failure in runy; {_EXIT_ADVICE}")
    limit = expansion.number(availability, "max_restarts")
    if limit and _RESTART[policy]:
        availability.note("max_restarts", "now counts crashes in a row, not all restarts")
    return {"restart": _RESTART[policy], "max_restarts": limit if _RESTART[policy] else None}


def _stop(shutdown: Section, commands: Commands) -> Spec:
    shutdown.leave_out({"send_keys": "runy stops a process with a signal or a command"})
    command = shutdown.scalar("command")
    number = commands.expansion.number(shutdown, "signal")
    timeout = commands.expansion.number(shutdown, "timeout_seconds")
    if timeout == defaults.STOP_TIMEOUT:
        timeout = None
    names: dict[object, str] = {known.value: known.name.removeprefix("SIG") for known in signal.Signals}
    if isinstance(number, int) and number not in names:
        raise shutdown.error("signal", f"can't be {number}: there is no such signal")
    return {
        "cmd": commands.line(command) if command else None,
        "signal": None if command or number == signal.SIGTERM else names.get(number, number),
        "group": False if shutdown.flag("parent_only") else None,
        "timeout": f"{timeout}s" if isinstance(timeout, int) else timeout,
    }


def _daemon(section: Section) -> bool | None:
    if not section.flag("is_daemon"):
        return None
    section.note(
        "is_daemon",
        "holds only while a descendant of the command lives; if the command hands its work to another "
        "service, as `docker run -d` does, run it in the foreground instead",
    )
    return True


def _autostart(section: Section, expansion: Expansion) -> bool | str | None:
    key = "is_disabled" if section.scalar("is_disabled") else "disabled"
    section.skip("disabled")
    if section.flag("is_foreground"):
        section.note(
            "is_foreground", "becomes `autostart: false`; start it with `runy up`, then `runy attach`"
        )
        return False
    if section.has("schedule") or section.has("mcp"):
        return False
    disabled = section.scalar(key)
    if disabled and "$" in disabled.text:
        return str(Expression(f'{as_expression(expansion.text(disabled)).operand()} !== "true"'))
    return False if section.flag(key) else None


def _tty(section: Section) -> bool | None:
    terminal, interactive = section.flag("is_tty"), section.flag("is_interactive")
    colourless = section.flag("disable_ansi_colors")
    if terminal or interactive:
        section.leave_out({"disable_ansi_colors": "set NO_COLOR in `env` if the program honours it"})
        return None
    return False if terminal is False or colourless else None


def _watch(watch: Section, expansion: Expansion) -> Spec | None:
    watch.skip("max_entries", "buffer_size")
    watch.leave_out(
        {
            "cascade": "give the dependents a `restart_on`",
            "disable_default_excludes": "git-ignored folders are skipped unless a pattern names them",
        }
    )
    include, exclude = [], []
    for root in watch.sections("paths"):
        folder = expansion.value(root, "path") or "."
        included, excluded = (
            [_glob(folder, as_value(expansion.text(pattern))) for pattern in root.scalars(key)]
            for key in ("include", "exclude")
        )
        include += included or [os.path.normpath(f"{folder}/**")]
        exclude += excluded
    debounce = watch.word("debounce")
    try:
        seconds(debounce or 0)
    except ValueError as error:
        watch.note("debounce", f"is not carried over: {error}")
        debounce = ""
    return {"include": include, "exclude": exclude or None, "debounce": debounce or None} if include else None


def _glob(folder: str, pattern: str) -> str:
    return os.path.normpath(f"{folder}/{pattern}" if "/" in pattern else f"{folder}/**/{pattern}")
