"""Opens a log that may be compressed, as Codex's older ones are."""

import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from kb.base.errors import KbError

# Imported on use, since few logs need one.
_MODULES = {
    ".zst": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
    ".gz": "gzip",
    ".bz2": "bz2",
    ".xz": "lzma",
}
_NOT_READ = (".br", ".lz4", ".zip")
_BUFFER = 2**18


class Damaged(KbError):
    pass


def unpacked_name(path: Path) -> str:
    """The name without the ending that compression added."""
    return path.stem if path.suffix in _MODULES or path.suffix in _NOT_READ else path.name


def open_log(path: Path) -> BinaryIO:
    # An archive holds several logs, which must not be read as one.
    if path.suffix not in _MODULES or path.stem.endswith(".tar"):
        return open(path, "rb", buffering=_BUFFER)
    return io.BufferedReader(_Unpacked(import_module(_MODULES[path.suffix]).open(path, "rb")), _BUFFER)


class _Unpacked(io.RawIOBase):
    """Cannot seek, because each step back would unpack the file again from its start."""

    def __init__(self, packed: io.BufferedIOBase) -> None:
        self._packed = packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._packed.readinto(buffer)
        # Each library has errors of its own, with no common parent.
        except Exception as error:
            raise Damaged("cannot be decompressed: it is damaged or cut short") from error

    def close(self) -> None:
        self._packed.close()
        super().close()
