"""One attempt at a `tcp` or `http` health check. These calls block, so they run on a thread."""

from __future__ import annotations

import re
import socket
from collections.abc import Collection

from runy.supervise.endpoints import Endpoint

REFUSED = "connection refused"
_LONGEST_HEAD = 64 << 10
_LONGEST_BODY = 1 << 20


def attempt(endpoint: Endpoint, timeout: float) -> str | None:
    """Why the check fails; None if it passes."""
    try:
        with _connect(endpoint, timeout) as connection:
            return None if endpoint.scheme == "tcp" else _get(endpoint, connection)
    except TimeoutError:
        return no_answer(timeout)
    except ConnectionRefusedError:
        return REFUSED
    except UnicodeError:
        return "no host can have that name"
    except (OSError, ValueError) as error:
        return (getattr(error, "strerror", None) or type(error).__name__).lower()


def no_answer(timeout: float) -> str:
    return f"no answer within {timeout:g}s"


def served_by(endpoint: Endpoint, pids: Collection[int]) -> bool:
    """Whether one of these processes listens on the port."""
    import psutil

    for pid in pids:
        try:
            sockets = psutil.Process(pid).net_connections("tcp")
        except psutil.Error:
            continue
        if any(found.status == psutil.CONN_LISTEN and found.laddr[1] == endpoint.port for found in sockets):
            return True
    return False


def _connect(endpoint: Endpoint, timeout: float) -> socket.socket:
    """Tries both loopbacks for a local name, whatever the hosts file says."""
    if endpoint.host != "localhost" and not endpoint.host.endswith(".localhost"):
        return socket.create_connection((endpoint.host, endpoint.port), timeout)
    try:
        return _connect_to(socket.AF_INET, (b"127.0.0.1", endpoint.port), timeout)
    except OSError as refusal:
        try:
            return _connect_to(socket.AF_INET6, (b"::1", endpoint.port), timeout)
        except OSError:
            raise refusal from None


def _connect_to(family: int, address: tuple[bytes, int], timeout: float) -> socket.socket:
    """Spares the keeper the resolver and the IDNA tables, which `create_connection` loads."""
    connection = socket.socket(family)
    try:
        connection.settimeout(timeout)
        connection.connect(address)
        if connection.getsockname()[1] == address[1]:
            raise ConnectionRefusedError  # With nobody listening, TCP can connect a socket to itself.
    except OSError:
        connection.close()
        raise
    return connection


def _get(endpoint: Endpoint, connection: socket.socket) -> str | None:
    """Not `http.client`, whose imports would cost each keeper several times its own memory."""
    secure = endpoint.scheme == "https"
    with (
        _encrypted(connection, endpoint.host) if secure else connection as link,
        link.makefile("rb") as answer,
    ):
        link.sendall(_request(endpoint))
        code = 100
        while code < 200 and code != 101:
            status = re.match(rb"HTTP/\S+ +(\d{3})\b", answer.readline(_LONGEST_HEAD))
            if status is None:
                return "gave no HTTP answer"
            code, length = int(status[1]), 0
            while header := answer.readline(_LONGEST_HEAD).strip():
                if found := re.fullmatch(rb"content-length:\s*(\d{1,9})", header.lower()):
                    length = int(found[1])
        if length <= _LONGEST_BODY and code not in (204, 304):
            answer.read(length)  # Hanging up on the body makes servers log a broken pipe.
    return None if 200 <= code < 400 else f"answered {code}"


def _request(endpoint: Endpoint) -> bytes:
    host = f"[{endpoint.host}]" if ":" in endpoint.host else endpoint.host
    port = "" if (endpoint.scheme, endpoint.port) in (("http", 80), ("https", 443)) else f":{endpoint.port}"
    lines = [f"GET {endpoint.path} HTTP/1.1", f"Host: {host}{port}"]
    lines += ["Accept: */*", "Connection: close", "User-Agent: runy"]
    if endpoint.login:
        from base64 import b64encode

        lines.append(f"Authorization: Basic {b64encode(endpoint.login.encode()).decode()}")
    return "\r\n".join([*lines, "", ""]).encode()


def _encrypted(connection: socket.socket, host: str) -> socket.socket:
    """Takes any certificate: the check asks whether the server is up, and development ones sign their own."""
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context.wrap_socket(connection, server_hostname=host)
