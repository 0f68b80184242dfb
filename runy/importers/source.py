"""The file being imported: its text, the `.env` beside it, and the notes and errors that point into it."""

import os
from functools import cached_property

from runy.documents.envfile import EnvFileError, read_env_file
from runy.documents.model import MAX_FILE_BYTES
from runy.errors import RunyError

DOTENV = ".env"


class Source:
    def __init__(self, path: str) -> None:
        self.path = path
        self._notes: list[tuple[int, str]] = []
        try:
            with open(path, encoding="utf-8-sig") as file:
                self.text = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise self.error(0, f"can't be read: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error(line, "this is not UTF-8 text; save the file as UTF-8") from None
        if len(self.text) > MAX_FILE_BYTES:
            raise self.error(0, "this is larger than the limit of 8 MiB")
        if "\0" in self.text:
            raise self.error(0, "this is not UTF-8 text; save the file as UTF-8")

    def beside(self, name: str) -> str | None:
        """The path of the file called `name` in the same folder, if there is one."""
        path = os.path.join(os.path.dirname(self.path), name)
        return path if os.path.isfile(path) else None

    @cached_property
    def dotenv(self) -> dict[str, str]:
        """What `.env` sets. It is read with no environment, so the result is the same for every caller."""
        path = self.beside(DOTENV)
        try:
            return read_env_file(path, {}) if path else {}
        except EnvFileError as error:
            self._notes.append((0, f"{path}:{error.line}: {error}; fix that and import again"))
            return {}

    def note(self, line: int, message: str) -> None:
        """Line 0 stands for the whole file."""
        self._notes.append((line, self._located(line, message)))

    def notes(self) -> list[str]:
        """In the order of the file, and each once, though an alias may have led past it many times."""
        return list(dict.fromkeys(text for _, text in sorted(self._notes, key=lambda note: note[0])))

    def error(self, line: int, message: str) -> RunyError:
        return RunyError(self._located(line, message))

    def _located(self, line: int, message: str) -> str:
        return f"{self.path}:{line}: {message}" if line else f"{self.path}: {message}"
