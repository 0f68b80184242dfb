import errno
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from runy.kinds import port, probe
from runy.kinds.interface import ApplyError
from runy.store.leases import leases

BLOCK = 20


@pytest.fixture
def low():
    """The first of BLOCK free ports that no other test has. A socket on the one before claims them."""
    for mark in range(20000, 20600, BLOCK + 1):
        with socket.socket() as claim:
            try:
                claim.bind(("127.0.0.1", mark))
            except OSError:
                continue
            if not any(probe.refusal(mark + 1 + step) for step in range(BLOCK)):
                yield mark + 1
                return
    pytest.fail("no free ports to test with")


@pytest.fixture
def listen():
    with ExitStack() as servers:

        def start(number, address="127.0.0.1"):
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            try:
                return servers.enter_context(socket.create_server((address, number), family=family))
            except OSError as error:
                if error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
                    pytest.skip("this machine has no IPv6")
                raise

        yield start


@pytest.fixture
def checkouts(stay, stay_in, repo, git):
    git(repo, "worktree", "add", "../feature")
    return stay, stay_in("feature")


def value(stay, name="web", **spec):
    return stay.apply(port, name, **spec)["value"]


def test_a_free_preferred_port_is_published_with_its_url(stay, low):
    assert stay.apply(port, preferred=low) == {"value": low, "url": f"http://localhost:{low}"}


@pytest.mark.parametrize("address", ["0.0.0.0", "127.0.0.1", "::", "::1"])
def test_a_port_held_on_any_one_address_is_taken(stay, low, listen, address):
    listen(low, address)
    assert value(stay, preferred=low) == low + 1


def test_the_next_port_is_none_that_a_sibling_prefers_or_has(stay, low, listen):
    listen(low)
    stay.specs = {"web": {"preferred": low}, "api": {"preferred": low + 1}, "db": {}}
    assert value(stay, "db", range=[low + 2, low + 2]) == low + 2
    assert value(stay, preferred=low) == low + 3
    assert value(stay, "api", preferred=low + 1) == low + 1


def test_a_port_keeps_its_value_under_its_own_listener_while_that_fits(stay, low, listen):
    listen(value(stay, preferred=low))
    status = stay.apply(port, preferred=low, range=[low, low + 5], strict=True, host="::1", scheme="ws")
    assert status == {"value": low, "url": f"ws://[::1]:{low}"}


def test_a_port_does_not_move_back_when_its_preferred_is_freed_until_after_down(stay, low, listen):
    stranger = listen(low)
    assert value(stay, preferred=low) == low + 1
    stranger.close()
    assert value(stay, preferred=low) == low + 1
    stay.down()
    assert value(stay, preferred=low) == low


def test_a_changed_preferred_or_range_moves_the_port_and_frees_the_old_one(stay, stay_in, low):
    value(stay, preferred=low)
    assert value(stay, preferred=low + 3) == low + 3
    assert value(stay, range=[low + 5, low + 6]) == low + 5
    assert value(stay_in("other"), preferred=low) == low


def test_preferring_the_value_that_it_already_has_keeps_it(stay, low, listen):
    listen(low)
    listen(value(stay, preferred=low))
    assert value(stay, preferred=low + 1, strict=True) == low + 1


def test_a_search_that_comes_to_its_own_busy_port_stays_there(stay, low, listen):
    listen(low)
    listen(value(stay, preferred=low + 1))
    assert value(stay, preferred=low) == low + 1


def test_after_down_the_last_value_comes_before_the_next_free_one(stay, low, listen):
    listen(low)
    second = listen(low + 1)
    assert value(stay, preferred=low) == low + 2
    second.close()
    stay.down()
    assert value(stay, preferred=low) == low + 2


def test_after_down_a_last_value_that_a_stranger_took_is_given_up(stay, low, listen):
    listen(value(stay, range=[low, low + 5]))
    stay.down()
    assert value(stay, range=[low, low + 5]) == low + 1


def test_a_new_sibling_takes_anothers_last_value_only_as_a_last_resort(stay, low):
    bounds = [low, low + 1]
    value(stay, "old", range=bounds)
    stay.down()
    assert [value(stay, name, range=bounds) for name in ("new", "newer")] == [low + 1, low]


@pytest.mark.parametrize("reuse", [0, 1])
def test_connections_in_time_wait_do_not_move_a_port(stay, low, reuse):
    # An earlier run's connections may linger too.
    number = next(each for each in range(low, low + BLOCK) if not probe.only_lingers(each))
    with socket.socket() as server:
        server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
        server.bind(("127.0.0.1", value(stay, preferred=number)))
        server.listen()
        with socket.create_connection(server.getsockname()) as client:
            server.accept()[0].close()
            assert client.recv(1) == b""
    stay.down()
    assert value(stay, preferred=number) == number


def test_a_port_whose_status_and_memo_were_lost_keeps_its_lease(stay, low, listen):
    listen(value(stay, preferred=low))
    stay.statuses, stay.memos = {}, {}
    assert value(stay, preferred=low) == low


@pytest.mark.parametrize("garbage", [None, "", "[1", '{"leases": [1, {"root": 2}], "value": "x"}'])
def test_a_port_whose_lease_was_lost_keeps_its_value_and_leases_it_again(stay, low, listen, garbage):
    listen(value(stay, preferred=low))
    for path in [path for path in stay.home.rglob("*") if path.is_file()]:
        path.unlink() if garbage is None else path.write_text(garbage)
    assert value(stay, preferred=low) == low
    assert [(lease.port, lease.in_force) for lease in leases(str(stay.home))] == [(low, True)]


def test_ten_workspaces_at_once_get_ten_ports(stay_in, low):
    stays = [stay_in(f"checkout {number}") for number in range(10)]
    with ThreadPoolExecutor(10) as pool:
        assert sorted(pool.map(lambda stay: value(stay, preferred=low), stays)) == [*range(low, low + 10)]


@pytest.mark.parametrize(
    "end",
    [
        lambda stay: stay.down(),
        lambda stay: shutil.rmtree(stay.root / ".runy"),
        lambda stay: port.release(stay.order("web", {})),
    ],
    ids=["down", "deleted state", "release"],
)
def test_an_ended_lease_is_free_for_an_unrelated_workspace(stay, stay_in, low, end):
    value(stay, preferred=low)
    end(stay)
    assert value(stay_in("other"), preferred=low) == low


def test_two_checkouts_that_come_up_in_the_other_order_get_their_own_ports_back(checkouts, low):
    main, feature = checkouts
    assert [value(main, preferred=low), value(feature, preferred=low)] == [low, low + 1]
    main.down()
    feature.down()
    assert [value(feature, preferred=low), value(main, preferred=low)] == [low + 1, low]


def test_a_checkouts_last_value_stays_its_own_though_another_project_borrowed_it(checkouts, stay_in, low):
    (main, feature), other = checkouts, stay_in("other")
    value(main, preferred=low)
    main.down()
    assert value(other, preferred=low) == low
    other.down()
    assert value(feature, preferred=low) == low + 1


def test_a_deleted_checkout_reserves_nothing(checkouts, low):
    main, feature = checkouts
    value(feature, preferred=low)
    shutil.rmtree(feature.root)
    assert value(main, preferred=low) == low


def test_two_workspaces_in_one_checkout_may_take_turns_on_a_port(stay, stay_in, repo, low):
    value(stay, preferred=low)
    stay.down()
    assert value(stay_in("app/docs"), preferred=low) == low


def test_strict_names_the_program_that_holds_the_port(stay, low, listen):
    listen(low)
    with pytest.raises(ApplyError, match=rf"port {low} is in use by \S.* \(pid {os.getpid()}\)"):
        value(stay, preferred=low, strict=True)


def test_strict_names_the_resource_that_holds_the_port(checkouts, low):
    main, feature = checkouts
    value(main, preferred=low)
    with pytest.raises(ApplyError, match="leased to web;"):
        value(main, "api", preferred=low, strict=True)
    with pytest.raises(ApplyError, match=f"leased to web in {main.root};"):
        value(feature, preferred=low, strict=True)
    main.down()
    with pytest.raises(ApplyError, match=f"kept for web in {main.root}"):
        value(feature, preferred=low, strict=True)


def test_a_search_wraps_around_its_range_and_says_when_that_is_full(stay, low):
    spec = {"preferred": low + 1, "range": [low, low + 1]}
    assert [value(stay, name, **spec) for name in "ab"] == [low + 1, low]
    with pytest.raises(ApplyError, match=f"no port from {low} to {low + 1} is free"):
        value(stay, "c", **spec)


def test_a_spec_that_no_port_could_fit_says_why(stay, low):
    with pytest.raises(ApplyError, match="outside range"):
        value(stay, preferred=low, range=[low + 1, low + 2])
    with pytest.raises(ApplyError, match=r"\[low, high\]"):
        value(stay, range=[low + 1, low])


def test_a_port_with_no_wishes_is_outside_the_ephemeral_range_and_comes_back(stay):
    first = value(stay)
    stay.down()
    assert value(stay) == first
    assert first in probe.default_range()
    with socket.socket() as outgoing:
        outgoing.bind(("127.0.0.1", 0))
        assert outgoing.getsockname()[1] not in probe.default_range()


def test_hundreds_of_ports_in_one_range_differ_and_a_released_one_is_found_again(stay):
    bounds = [20700, 20999]
    values = [value(stay, f"p{number}", range=bounds) for number in range(200)]
    assert len(set(values)) == 200
    port.release(stay.order("p7", {}))
    assert value(stay, "late", range=bounds) <= values[7]


def test_keeping_a_value_loads_no_lock_library_and_starts_nothing(stay, low):
    value(stay, preferred=low)
    script = (
        "import sys; from runy.kinds import interface, port;"
        f"port.apply(interface.Order(*{tuple(stay.order('web', {'preferred': low}))[:9]}, dict));"
        "print(*{'filelock', 'psutil', 'subprocess', 'dataclasses'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
