"""Turns `depends_on` into `needs`, replicas included."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from runy.importers.compose.process import Process
from runy.importers.compose.sections import Section
from runy.importers.names import status_of
from runy.importers.text import Expression
from runy.spelling import did_you_mean

_TESTS = {
    "process_started": "{status}.started_at !== null",
    "process_healthy": "{status}.healthy",
    # A process may print its line and exit, and is then no longer healthy.
    "process_log_ready": '{status}.healthy || {status}.state === "exited"',
    "process_completed": "{status}.exit_code !== null",
    "process_completed_successfully": "{status}.exit_code === 0",
}
# An exit code also shows between two attempts.
_COMPLETED_AFTER_RESTARTS = '["exited", "failed"].includes({status}.state)'


class Dependencies(NamedTuple):
    """The `needs` of each process, and the processes that runy wouldn't take for tasks by itself."""

    needs: dict[str, list[str]]
    tasks: set[str]


class _Target(NamedTuple):
    process: Process
    resources: list[str]


def resource_name(process: Process) -> str:
    """The `name` of its document: replicas are numbered as process-compose numbers them."""
    if not process.replicas:
        return process.name
    width = len(str(process.replicas)) if isinstance(process.replicas, int) else 1
    index = f'String(each.index).padStart({width}, "0")' if width > 1 else "each.index"
    return f"{process.name}-{Expression(index)}"


def read_dependencies(processes: Mapping[str, Process], *, extends: bool) -> Dependencies:
    """With `extends`, an unknown process may be one of the other file's."""
    targets = _targets(processes)
    found = Dependencies({process.name: [] for process in processes.values()}, set())
    order: TopologicalSorter[str] = TopologicalSorter()
    for process in processes.values():
        depends_on = process.section.section("depends_on")
        for name in depends_on.names():
            condition = _condition(depends_on, name)
            if name not in targets:
                if not extends:
                    raise depends_on.error(name, f"is not a process{did_you_mean(name, processes)}")
                depends_on.note(name, "is left out, because that process is not in this file")
                continue
            other, resources = targets[name]
            if other.spec["autostart"] is False and process.spec["autostart"] is not False:
                depends_on.note(name, "is left out, because that process doesn't start by itself")
                continue
            _note_differences(depends_on, name, condition, other)
            order.add(process.name, other.name)
            test = _TESTS[condition]
            if condition.startswith("process_completed") and other.spec["restart"]:
                test = _COMPLETED_AFTER_RESTARTS if condition == "process_completed" else test
                if other.spec["restart"] == "on-failure" and not other.spec["health"]:
                    found.tasks.add(other.name)
            for resource in resources:
                need = Expression(test.format(status=status_of("process", resource)))
                found.needs[process.name].append(str(need))
    try:
        order.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        first = next(process for process in processes.values() if process.name == cycle[0])
        raise first.section.error("depends_on", f"goes in a circle: {' -> '.join(cycle)}") from None
    return found


def _targets(processes: Mapping[str, Process]) -> dict[str, _Target]:
    targets = {}
    for written, process in processes.items():
        count = process.replicas if isinstance(process.replicas, int) else 1
        suffixes = [f"-{index:0{len(str(count))}}" for index in range(count)] if process.replicas else []
        for suffix in suffixes:
            if written + suffix in processes:
                raise process.section.error("replicas", f"makes a second {written}{suffix}; rename one")
            targets[written + suffix] = _Target(process, [process.name + suffix])
        targets[written] = _Target(process, [process.name + suffix for suffix in suffixes or [""]])
    return targets


def _condition(depends_on: Section, name: str) -> str:
    owner, key = (
        (depends_on, name) if depends_on.has_scalar(name) else (depends_on.section(name), "condition")
    )
    condition = owner.word(key) or "process_started"
    if condition not in _TESTS:
        raise owner.error(key, f"can't be {condition!r}{did_you_mean(condition, _TESTS)}")
    return condition


def _note_differences(depends_on: Section, name: str, condition: str, other: Process) -> None:
    if condition in ("process_healthy", "process_log_ready") and not other.spec["health"]:
        depends_on.note(name, "has no check to wait for, so it counts as healthy as soon as it runs")
    if isinstance(other.replicas, str):
        depends_on.note(name, "waits only for the first replica, because a variable gives their number")
    if isinstance(other.spec["autostart"], str):
        depends_on.note(name, "is waited for even while a variable disables it")
