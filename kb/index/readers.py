"""Reads many notes for the index, on several processors.

The readers are plain child processes. `multiprocessing` would fork a caller that has threads, or run the
caller's script a second time.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from kb.index.entries import Entry

Batch = list[tuple[str, int]]
"""Paths and their signatures."""
_NOTES_PER_READER, _MOST_READERS = 1200, 4
"""Starting a reader takes as long as reading some hundreds of notes."""
_PIPE_BYTES = 1024 * 1024
"""Room for a few batches, so that a reader goes on while the last one is stored."""
_READER = "import sys; sys.path[:] = sys.argv[1:]; from kb.index.readers import serve; serve()"


def read_batches(root: Path, batches: list[Batch]) -> Generator[list[Entry], None, None]:
    """In order. What a reader fails to deliver is read here."""
    wanted = min(sum(map(len, batches)) // _NOTES_PER_READER, os.cpu_count() or 1, _MOST_READERS)
    with ExitStack() as stack:
        outputs: list[IO[bytes]] = []
        with suppress(OSError):
            outputs = _started(root, batches, wanted, stack) if wanted > 1 else []
        for number, batch in enumerate(batches):
            if outputs:
                try:
                    yield pickle.load(outputs[number % wanted])
                    continue
                except (EOFError, pickle.UnpicklingError):
                    outputs = []
            yield _read(root, batch)


def serve() -> None:
    gc.set_threshold(50_000)
    root, batches = pickle.load(sys.stdin.buffer)
    for batch in batches:
        pickle.dump(_read(root, batch), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _read(root: Path, batch: Batch) -> list[Entry]:
    from kb.index.entries import read_entry  # Not before the readers have started: it loads YAML.

    return [read_entry(root, *file) for file in batch]


def _started(root: Path, batches: list[Batch], count: int, stack: ExitStack) -> list[IO[bytes]]:
    command = [sys.executable, "-Xutf8", "-P", "-c", _READER, *sys.path]
    pipes = []
    for _ in range(count):
        reader = stack.enter_context(
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pipesize=_PIPE_BYTES,
            )
        )
        stack.callback(reader.kill)
        assert reader.stdin and reader.stdout
        pipes.append((reader.stdin, reader.stdout))
    for number, (given, _) in enumerate(pipes):
        with given:
            pickle.dump((root, batches[number::count]), given)
    return [output for _, output in pipes]
