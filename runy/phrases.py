"""What keeps a resource from being applied, in the words that every command uses."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runy.store.records import RenderRecord


def waits_for(render: RenderRecord) -> str:
    return f"waits for {', '.join(map(short_wait, render['waiting_on'])) or 'a pass'}"


def short_wait(entry: str) -> str:
    """A `waiting_on` entry without the `${ }` of a `needs` expression, on one line."""
    return " ".join(entry.strip().removeprefix("${").removesuffix("}").split()) if "${" in entry else entry


def is_not_wanted(id: str) -> str:
    return f"is not wanted; `runy up {id}` starts it"
