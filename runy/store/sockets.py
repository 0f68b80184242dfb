"""Where keepers listen for `attach`: a short path, since a socket's may hold only about 100 bytes."""

from __future__ import annotations

import os
from zlib import crc32

from runy import linux
from runy.store.workspace import make_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket


def socket_path(root: str, keeper_pid: int) -> str:
    """Not under TMPDIR or XDG_RUNTIME_DIR, which differ between a shell and cron."""
    folder = f"/tmp/runy-{os.geteuid()}"
    make_private(folder)
    return f"{folder}/{crc32(os.fsencode(root)):08x}-{keeper_pid}"


def same_user(connection: socket) -> bool:
    """Elsewhere than on Linux, the folder's mode is the only guard."""
    return not linux.AVAILABLE or linux.peer_uid(connection) == os.geteuid()
