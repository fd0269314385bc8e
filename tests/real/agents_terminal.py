"""Runs an interactive client on a pseudo-terminal."""

import os
import pty
import re
import signal
import subprocess
import termios
import threading
import time
from contextlib import suppress

from tests.hook.client import eventually

_ESCAPES_AND_SPACE = rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*|\s"


class Terminal:
    def __init__(self, *command, cwd):
        self._keys, screen = pty.openpty()
        termios.tcsetwinsize(screen, (50, 150))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        environment = {**os.environ, "TERM": "xterm-256color"}
        self._process = subprocess.Popen(command, cwd=cwd, env=environment, start_new_session=True, **streams)
        os.close(screen)
        self._shown = b""
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._keys)

    def wait_for(self, text):
        """Spaces are ignored, since clients draw them by moving the cursor."""
        try:
            eventually(lambda: text.replace(" ", "") in self._text())
        except AssertionError:
            raise AssertionError(f"{text!r} never showed in: {self._text()[-1500:]}") from None

    def enter(self, text):
        # Keys that come at once are taken for a paste, in which Enter does not submit.
        for keys in (text, "\r"):
            time.sleep(1.5)
            os.write(self._keys, keys.encode())

    def wait_for_exit(self):
        eventually(lambda: self._process.poll() is not None)

    def _text(self):
        return re.sub(_ESCAPES_AND_SPACE, b"", self._shown).decode(errors="replace")

    def _watch(self):
        with suppress(OSError):
            while drawn := os.read(self._keys, 65536):
                self._shown += drawn
                if b"\x1b[6n" in drawn:  # Asks where the cursor is.
                    os.write(self._keys, b"\x1b[1;1R")
