"""The lifecycle table and the restart policy, with no process at all."""

import itertools

import pytest

from runy.supervise import lifecycle
from runy.supervise.lifecycle import ENDING, FINAL, Effect, Event, Phase, step

PAIRS = list(itertools.product(Phase, Event))
EXITS = (Event.SUCCEEDED, Event.CRASHED, Event.RETRY)

# A row for each phase and a column for each event: the next phase, or `.` for the same one.
EXPECTED = """
            start      stop     succeeded crashed retry    cleared timer   resume
idle        running    stopped  .         .       .        .       .       .
running     restarting stopping exiting   failing retrying .       .       .
restarting  .          stopping .         .       .        running .       .
stopping    restarting .        .         .       .        stopped .       .
exiting     restarting .        .         .       .        exited  .       .
failing     restarting .        .         .       .        failed  .       .
retrying    restarting stopping .         .       .        backoff .       .
backoff     running    stopped  .         .       .        .       running running
stopped     running    .        .         .       .        .       .       .
exited      running    .        .         .       .        .       .       .
failed      running    .        .         .       .        .       .       .
"""


def test_every_pair_of_phase_and_event_is_decided():
    events, *rows = map(str.split, EXPECTED.strip().splitlines())
    expected = {
        (phase, event): phase if cell == "." else cell
        for phase, *cells in rows
        for event, cell in zip(events, cells, strict=True)
    }
    assert {pair: step(*pair)[0] for pair in PAIRS} == expected


def test_a_child_is_spawned_only_when_nothing_of_the_last_run_is_left():
    for phase, event in PAIRS:
        after, effects = step(phase, event)
        assert (Effect.SPAWN in effects) == (after is Phase.RUNNING and phase is not Phase.RUNNING)
        if Effect.SPAWN in effects:
            assert phase not in ENDING or event is Event.CLEARED


def test_only_an_exit_that_nobody_asked_for_is_recorded():
    recorded = {pair for pair in PAIRS if Effect.RECORD in step(*pair)[1]}
    assert recorded == {(Phase.RUNNING, event) for event in EXITS}


def test_a_run_is_asked_to_end_once():
    asked = {pair for pair in PAIRS if Effect.ASK in step(*pair)[1]}
    assert asked == {(Phase.RUNNING, Event.START), (Phase.RUNNING, Event.STOP)}


def test_whatever_outlasts_its_time_is_killed():
    assert {pair for pair in PAIRS if Effect.KILL in step(*pair)[1]} == {(p, Event.TIMER) for p in ENDING}


def test_what_a_child_leaves_is_swept_however_it_ended():
    for phase, event in itertools.product((Phase.RUNNING, *ENDING), EXITS):
        assert Effect.SWEEP in step(phase, event)[1]


@pytest.mark.parametrize("phase", Phase)
def test_after_a_stop_only_a_start_spawns(phase):
    reached = [step(phase, Event.STOP)[0]]
    for now in reached:
        for event in set(Event) - {Event.START}:
            after, effects = step(now, event)
            assert Effect.SPAWN not in effects
            reached += [after] * (after not in reached)
    assert FINAL.intersection(reached)


def test_the_published_states_are_the_documented_ones():
    states = {"idle", "running", "stopping", "backoff", "stopped", "exited", "failed"}
    assert set(map(lifecycle.published_state, Phase)) == states


@pytest.mark.parametrize(
    ("written", "code", "crashes", "cap", "event"),
    [
        *((never, 1, 1, None, Event.CRASHED) for never in (None, "never", "no", False)),
        ("never", 0, 1, None, Event.SUCCEEDED),
        ("on-failure", 0, 1, None, Event.SUCCEEDED),
        ("on-failure", -9, 500, None, Event.RETRY),
        ("on-failure", 1, 2, 2, Event.RETRY),
        ("on-failure", 1, 3, 2, Event.CRASHED),
        ("always", 0, 1, None, Event.RETRY),
        ("always", 0, 1, 0, Event.SUCCEEDED),
    ],
)
def test_the_policy_says_what_an_exit_means(written, code, crashes, cap, event):
    assert lifecycle.verdict(lifecycle.restart_policy(written), code, crashes, cap) is event


def test_the_first_restart_is_immediate_and_then_the_pause_doubles_up_to_thirty_seconds():
    pauses = [lifecycle.backoff(crashes) for crashes in (*range(1, 13), 10**6)]
    assert pauses == [0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 30, 30, 30]
