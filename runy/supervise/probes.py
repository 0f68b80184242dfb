"""One attempt at a `tcp` or `http` health check. These calls block, so they run on a thread."""

from __future__ import annotations

import socket
from collections.abc import Collection

from runy.supervise.endpoints import Endpoint

REFUSED = "connection refused"


def attempt(endpoint: Endpoint, timeout: float) -> str | None:
    """Why the check fails; None if it passes."""
    try:
        with _connect(endpoint, timeout) as connection:
            return None if endpoint.scheme == "tcp" else _get(endpoint, connection)
    except TimeoutError:
        return no_answer(timeout)
    except ConnectionRefusedError:
        return REFUSED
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
    except OSError:
        connection.close()
        raise
    return connection


def _get(endpoint: Endpoint, connection: socket.socket) -> str | None:
    import http.client
    from base64 import b64encode

    client = http.client.HTTPConnection(endpoint.host, endpoint.port)
    client.sock = _encrypted(connection, endpoint.host) if endpoint.scheme == "https" else connection
    headers = {"Accept": "*/*", "Connection": "close", "User-Agent": "runy"}
    if endpoint.login:
        headers["Authorization"] = f"Basic {b64encode(endpoint.login.encode()).decode()}"
    try:
        client.request("GET", endpoint.path, headers=headers)
        with client.getresponse() as response:
            if response.length and response.length <= 1 << 20:
                response.read()  # Hanging up on the body makes servers log a broken pipe.
            return None if 200 <= response.status < 400 else f"answered {response.status}"
    except http.client.HTTPException:
        return "gave no HTTP answer"
    finally:
        client.close()


def _encrypted(connection: socket.socket, host: str) -> socket.socket:
    """Takes any certificate: the check asks whether the server is up, and development ones sign their own."""
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context.wrap_socket(connection, server_hostname=host)
