"""Asks this machine about its TCP ports, by binding them for a moment and never by connecting."""

from __future__ import annotations

import errno
import socket
from functools import cache

from runy.linux import kernel_table

# Linux needs only the wildcards. The BSDs let a wildcard be bound beside a listener on one address.
_ADDRESSES = (
    (socket.AF_INET, "0.0.0.0"),
    (socket.AF_INET6, "::"),
    (socket.AF_INET, "127.0.0.1"),
    (socket.AF_INET6, "::1"),
)
_NO_SUCH_NETWORK = (errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT, errno.EADDRNOTAVAIL)
_USUAL_RANGE = range(11000, 32768)


def refusal(port: int) -> OSError | None:
    """Why a server could not listen on the port; None if it could, on IPv4 and on IPv6."""
    for family, address in _ADDRESSES:
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((address, port))
        except OSError as error:
            if error.errno in (errno.EADDRINUSE, errno.EACCES):
                return error
            if error.errno not in _NO_SUCH_NETWORK:
                raise
    return None


def only_lingers(port: int) -> bool:
    """Whether all that is left on the port is closed connections, which no process holds.

    Linux refuses to bind over those if their server didn't set SO_REUSEADDR.
    """
    ending = b":%04X" % port
    rows = [line.split() for name in ("tcp", "tcp6") for line in kernel_table(f"net/{name}")]
    inodes = {row[9] for row in rows if len(row) > 9 and row[1].endswith(ending)}
    return inodes == {b"0"}


def listener(port: int) -> str:
    """Names the program that has the port, as far as this user may know."""
    import psutil

    try:
        for connection in psutil.net_connections("tcp"):
            if connection.laddr and connection.laddr.port == port and connection.pid:
                return f"{psutil.Process(connection.pid).name()} (pid {connection.pid})"
    except (psutil.Error, OSError):
        pass
    return "another program"


@cache
def default_range() -> range:
    """Ports that the kernel doesn't give to outgoing connections, if it leaves enough of those."""
    words = b" ".join(kernel_table("sys/net/ipv4/ip_local_port_range")).split()
    low, high = map(int, words) if len(words) == 2 else (49152, 65535)
    below, above = range(_USUAL_RANGE.start, min(low, _USUAL_RANGE.stop)), range(high + 1, 65536)
    return next((ports for ports in (below, above) if len(ports) >= 1000), _USUAL_RANGE)
