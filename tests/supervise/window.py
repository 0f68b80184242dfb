"""A terminal window in which a test runs a command, types, and reads what is shown."""

import fcntl
import os
import subprocess
import termios

from tests.harness import eventually


class Window:
    def __init__(self, workspace, *words, size=(30, 100)):
        self._keyboard, self._tty = os.openpty()
        os.set_blocking(self._keyboard, False)
        self.resize(*size)
        self.first_modes = self.modes()
        self._shown = b""
        self.process = subprocess.Popen(
            words,
            cwd=workspace.root,
            env=workspace.env | {"TERM": "xterm"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._tty),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def modes(self):
        return termios.tcgetattr(self._tty)

    def resize(self, rows, columns):
        termios.tcsetwinsize(self._keyboard, (rows, columns))

    def type(self, keys):
        os.write(self._keyboard, keys.encode())
        return self

    def shown(self):
        try:
            while chunk := os.read(self._keyboard, 65536):
                self._shown += chunk
        except OSError:
            pass
        return self._shown.decode(errors="replace")

    def expect(self, text):
        """Waits for a text, forgets all up to its end, and returns that."""

        def appeared():
            assert text in self.shown()
            return True

        eventually(appeared)
        before, found, self._shown = self._shown.partition(text.encode())
        return (before + found).decode(errors="replace")

    def exit_code(self):
        eventually(lambda: self.shown() is not None and self.process.poll() is not None)
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)
        os.close(self._tty)
