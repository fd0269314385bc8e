"""What went wrong in hooks, which have nobody to tell. Each kind of hook keeps its latest failure."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from kb.base import secrets
from kb.base.clock import timestamp
from kb.base.display import one_line
from kb.base.errors import KbError
from kb.base.files import write_atomically

_FOLDER = "hook-failures"
_SHOWN_FOR = 3 * 24 * 3600


class HookFailure(NamedTuple):
    hook: str
    at: str
    cause: str

    def __str__(self) -> str:
        return f"The {self.hook} failed at {self.at}: {self.cause}"


def record_failure(state_dir: Path, hook: str, error: BaseException) -> None:
    """Never raises, and never makes the state folder of a repository that has gone."""
    with suppress(OSError):
        (state_dir / _FOLDER).mkdir(mode=0o700, exist_ok=True)
        write_atomically(
            state_dir / _FOLDER / hook, one_line(secrets.redact_clipped(_cause(error), 600)).encode()
        )


@contextmanager
def reported(state_dir: Path, hook: str) -> Iterator[None]:
    """Records a failure and goes on."""
    try:
        yield
    except Exception as error:
        record_failure(state_dir, hook, error)


def recent_failures(state_dir: Path) -> list[HookFailure]:
    found = []
    for file in state_dir.glob(f"{_FOLDER}/[!.]*"):
        with suppress(FileNotFoundError):
            if (at := file.stat().st_mtime) > time.time() - _SHOWN_FOR:
                cause = file.read_text("utf-8", "replace")
                found.append(HookFailure(file.name, timestamp(datetime.fromtimestamp(at, UTC)), cause))
    return sorted(found)


def clear_failures(state_dir: Path) -> None:
    for file in state_dir.glob(f"{_FOLDER}/*"):
        file.unlink(missing_ok=True)


def _cause(error: BaseException) -> str:
    if isinstance(error, KbError | OSError | sqlite3.Error | ImportError):
        return str(error)
    # Any other message may quote a prompt, so only the place is kept.
    place, trace = "", error.__traceback__
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"{type(error).__name__}{place}. This is a fault in kb; please report it."
