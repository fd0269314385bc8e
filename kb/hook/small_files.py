"""The JSON files that hooks keep under .git/kb/. Each can be lost without harm, so none waits for the disk."""

import json
import os
from pathlib import Path
from typing import Any
from zlib import adler32, crc32


def name_for(key: str) -> str:
    """A file's name for any text."""
    content = key.encode(errors="replace")
    return f"{crc32(content):08x}{adler32(content):08x}"


def load(file: Path) -> dict[str, Any]:
    try:
        found = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def store(file: Path, value: dict[str, Any]) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    draft = file.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as opened:
            opened.write(json.dumps(value).encode())
        draft.replace(file)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
