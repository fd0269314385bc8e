"""Reads files within a limit, and writes them so that a crash leaves none half-written."""

import os
from pathlib import Path

from kb.base.errors import Invalid


def read_whole(path: Path, megabytes: int = 64) -> bytes:
    """For a file that a person named or saved, which may be of any size."""
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > megabytes * 2**20:
            raise Invalid(
                f"{path} is over {megabytes} MB, the most that kb reads of such a file. Shorten or move it."
            )
        return file.read()


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """After a crash or on a full disk, the file is wholly old or wholly new."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        write_durably(draft, content, mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes, mode: int = 0o600) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
