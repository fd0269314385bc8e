"""Spreads the reading of thousands of notes over the processors."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")
_MOST_PROCESSES = 4


@contextmanager
def parallel_map(function: Callable[[Given], Result], items: Iterable[Given]) -> Iterator[Iterator[Result]]:
    """The results in order. Where processes cannot be used, it is a plain `map`."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    pool = None
    if processes > 1 and threading.active_count() == 1 and not multiprocessing.current_process().daemon:
        with suppress(OSError):  # A sandbox may have no semaphores.
            # Forked, because a spawned process would run the caller's script a second time.
            pool = multiprocessing.get_context("fork").Pool(processes, _leave_ctrl_c_to_parent)
    if pool is None:
        yield map(function, items)
        return
    with pool:
        yield pool.imap(function, items)


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
