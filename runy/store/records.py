"""The shapes of the store's JSON files. Only type checkers import this; `schemas/` has the public ones."""

from typing import Any, Literal, NotRequired, TypedDict

Spec = dict[str, Any]
Status = dict[str, Any]
Condition = Literal["Resolved", "Pending", "Error"]
Wanted = Literal["all"] | list[str]
"""Everything, or some ids with all that they read."""
Start = Literal["ensure", "retry", "again", "stop", "follow"]
"""What is asked of a process once it is Resolved: by `up ID`, a bare `up`, `run ID`, an early `stop`, and a
`restart` together with something that it waits for."""


class DiagnosticRecord(TypedDict):
    file: str
    line: int
    column: int
    message: str


class NamespaceRecord(TypedDict):
    name: str
    active: bool
    files: list[str]
    resources: int


class WorkspaceRecord(TypedDict):
    """`workspace.json`."""

    format: int
    root: str
    state: str
    boot: str
    epoch: str
    wanted: Wanted | None
    holds: dict[str, Wanted]
    starts: dict[str, Start]
    switches: dict[str, bool]
    namespaces: list[NamespaceRecord]
    diagnostics: list[DiagnosticRecord]
    resources: list[str]


class RenderRecord(TypedDict):
    """`render.json`."""

    condition: Condition
    waiting_on: list[str]
    error: str | None
    reads: list[str]
    wanted: bool
    due: str | None
    """Why its status is withheld from readers: what a new run or apply is due for."""


class SpecRecord(TypedDict):
    """`spec.json`: what may be shown of an `Applied`."""

    generation: int
    run: bool
    spec: Spec
    task: bool
    cause: str


class Applied(TypedDict):
    """What a resource last got. It may hold values from the environment, so it is in the state folder."""

    id: str
    epoch: str
    generation: int
    hold: Literal["idle", "stopped"] | None
    """Why it should not run."""
    stopped_on: str | None
    """Its document's digest, if it was stopped while not Resolved: that edit came before the stop."""
    spec: Spec
    shown: Spec
    """The spec with each string that read `env` as it was written."""
    base: str
    file: str
    digest: str
    """Of its document, to tell that an edit is waiting."""
    reads: list[str]
    cause: str
    task: bool
    resumed: int
    """Rises when a backoff should be cut short."""
    env_under: dict[str, str]
    """From the workspace's env files, which the snapshot overrides."""
    env_over: dict[str, str]
    """From the process's own env files, which override the snapshot."""
    watch_stamp: str | None
    watch_content: str | None
    status: Status | None
    """Of a kind that has no keeper."""


class Detail(TypedDict):
    """`detail.json`: what a keeper knows beyond the status."""

    crashes: int
    check: str | None
    last_exit: str | None
    cause: str
    """Why the last run was started."""
    obstacle: NotRequired[str]
    """Why a stop can't end."""


class Snapshot(TypedDict):
    taken: str
    variables: dict[str, str]


class Request(TypedDict):
    """What a command asks of the next pass."""

    verb: Literal["up", "down", "restart", "stop", "reload", "switch", "hold", "release", "sync"]
    ids: NotRequired[list[str]]
    """As the user typed them: the pass knows what they stand for."""
    namespace: NotRequired[str | None]
    again: NotRequired[bool]
    """With `hold`, run the tasks again. With `sync`, look at the files again."""
    switch: NotRequired[Literal["on", "off", "use"]]
    environment: NotRequired[dict[str, str]]
    sender: NotRequired[str]


class Reply(TypedDict):
    error: str | None
    exit_code: int
    notes: list[str]
    generations: dict[str, int]
    """Of the processes that were signalled, or else of all whose keepers have yet to report theirs."""
    ids: list[str]
    """What the request's patterns stood for."""
    following: list[str]
    """Those whose restart waits for that of another."""
    busy: bool
    """Whether a stop or a slow apply is still under way."""
    stopping: bool
    """Whether a stop is."""


class Listing(TypedDict):
    """One resource, as `ps --json` prints it."""

    id: str
    namespace: str
    kind: str
    name: str
    condition: Condition
    waiting_on: list[str]
    error: str | None
    status: Status | None


class Step(TypedDict):
    id: str
    says: str


class Explanation(TypedDict):
    """What `why --json` prints. `check` and `output` are the root cause's; `last_start` is `id`'s."""

    id: str
    chain: list[Step]
    root_cause: str
    check: str | None
    output: list[str]
    last_start: str | None


class WorkspaceListing(TypedDict):
    """One workspace, as `ls --json` prints it."""

    root: str
    state: Literal["up", "down", "gone"]
    daemon: int | None
    running: int
    ports: dict[str, int]
