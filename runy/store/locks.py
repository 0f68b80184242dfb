"""Lock files that name their holder.

These are `flock` calls rather than filelock's: a waiter must wake the moment that the lock is free,
and a keeper takes its lock across a fork.
"""

from __future__ import annotations

import os

from runy.store.identity import live_pid

_NOTE_BYTES = 256


def note_in(path: str) -> list[str]:
    """The lines that the last holder left in a lock file; none if it left in good order."""
    try:
        fd = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return []
    try:
        return _note_of(fd)
    finally:
        os.close(fd)


def _note_of(fd: int) -> list[str]:
    """A note ends with the seal of its own file, so a copy of the file names nobody."""
    text, sealed, seal = os.pread(fd, _NOTE_BYTES, 0).decode(errors="replace").partition("\n@")
    return [] if sealed and seal.strip() != _seal_of(fd) else text.strip().splitlines()


def _seal_of(fd: int) -> str:
    found = os.fstat(fd)
    return f"{found.st_dev}:{found.st_ino}"


def holder(path: str) -> int | None:
    """The live process that a lock file names. Looking never takes the lock."""
    note = note_in(path)
    return live_pid(note[0]) if note else None


class Lock:
    """An open lock file. It is released when every process that shares it has closed it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._note = b""
        self.fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)

    def take(self, *, wait: bool) -> bool:
        import fcntl

        try:
            fcntl.flock(self.fd, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        import fcntl

        fcntl.flock(self.fd, fcntl.LOCK_UN)

    def note(self) -> list[str]:
        """As `note_in`, wherever the file now is."""
        return _note_of(self.fd)

    def write(self, *lines: str) -> None:
        """Replaces the note with one write of a fixed size, which a reader sees whole."""
        seal = f"\n@{_seal_of(self.fd)}\n".encode()
        room = _NOTE_BYTES - len(seal)
        self._note = "\n".join(lines).encode()[:room].ljust(room) + seal
        os.pwrite(self.fd, self._note, 0)

    def repair(self) -> bool:
        """Writes the note again if somebody has damaged it, and the disk allows. Returns whether it did."""
        try:
            if os.pread(self.fd, _NOTE_BYTES + 1, 0) == self._note:
                return False
            os.pwrite(self.fd, self._note, 0)
            os.ftruncate(self.fd, len(self._note))
        except OSError:
            return False
        return True

    def clear(self) -> None:
        self._note = b""
        os.ftruncate(self.fd, 0)

    def in_place(self) -> bool:
        """False once the file was deleted, moved, replaced or shut away, so that the lock guards nothing."""
        try:
            return os.path.samestat(os.stat(self.path), os.fstat(self.fd))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return False

    def close(self) -> None:
        os.close(self.fd)

    def __enter__(self) -> Lock:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
