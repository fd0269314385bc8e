"""Runs an agent client in a folder of its own, and ends it and its children when the time is up."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kb.base.model_failure import Stopped


class Finished(NamedTuple):
    code: int
    output: str
    errors: str

    def events(self) -> list[dict[str, Any]]:
        """The lines of output that are JSON objects."""
        found = []
        for line in self.output.split("\n"):
            with suppress(ValueError):
                found.append(json.loads(line))
        return [event for event in found if isinstance(event, dict)]


class Workplace(NamedTuple):
    program: str
    folder: Path
    deadline: float
    environment: Mapping[str, str]

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, "utf-8", errors="replace")
        return str(self.folder / name)

    def run(
        self, *arguments: str, stdin: str = "", variables: Mapping[str, str] | None = None, stop_at: str = ""
    ) -> Finished:
        """`stop_at` ends the client as soon as it writes those words to its standard error."""
        # kb's hooks do nothing under KB_REVIEWING, should the client fire them after all.
        environment = {**self.environment, **(variables or {}), "KB_REVIEWING": "1", "PWD": str(self.folder)}
        # Files, since a pipe would stay open for as long as any child of the client holds it.
        given, output, errors = (
            Path(self.write("stdin", stdin)),
            self.folder / "stdout",
            self.folder / "stderr",
        )
        with given.open("rb") as reading, output.open("wb") as out, errors.open("wb") as err:
            given.unlink()  # Should kb be killed, the brief is not left behind.
            try:
                process = subprocess.Popen(
                    [self.program, *arguments],
                    cwd=self.folder,
                    env=environment,
                    stdin=reading,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
            except OSError as error:
                message = f"Cannot start {self.program}: {error.strerror}. Install it again."
                raise Stopped("provider_failed", message, unbilled=True) from None
        try:
            while process.poll() is None and not (stop_at and stop_at in _text(errors)):
                if time.monotonic() > self.deadline:
                    raise TimeoutError
                time.sleep(0.01)
        finally:
            _end(process)
        return Finished(process.returncode, _text(output), _text(errors))


@contextmanager
def workplace(program: str, seconds: float, environment: Mapping[str, str]) -> Iterator[Workplace]:
    # kb reads no session from a folder with this prefix.
    with tempfile.TemporaryDirectory(prefix="kb-review-", ignore_cleanup_errors=True) as folder:
        yield Workplace(program, Path(folder), time.monotonic() + seconds, environment)


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
